import { WaitingError, type Job, type Worker, type WorkerOptions } from 'bullmq';
import type { Queues } from '../../storage/queues/queues.js';
import type { TaskJob } from '../../storage/queues/task-jobs.js';

/** How long a worker keeps a job that it cannot use from the others. */
const HOLD_MS = 500;
/** How long a slot is kept for a job from a queue that does not answer. */
const TAKE_MS = 1500;

/** A job that this worker has taken from its queue. */
export interface HeldJob {
  /** Completes it, or else gives it back. */
  end(isUsed: boolean): void;
}

type Taker = (job?: HeldJob) => void;

export interface SupplyListener {
  /** For a job whose task has yet to join its line. */
  onDue(job: TaskJob): Promise<void>;
  /** Resolves once the worker has looked for tasks. */
  onChange(): Promise<void>;
}

/**
 * One skill's jobs in this worker. They are taken as they come while the worker keeps up with them. Otherwise it gives
 * them back and stands by: it then takes a job only for a task that already has a slot.
 */
export class JobSupply {
  isStandingBy = false;
  private readonly worker: Worker;
  private readonly held = new Map<HeldJob, NodeJS.Timeout | undefined>();
  private readonly takers = new Map<Taker, NodeJS.Timeout>();
  /** Jobs that have left the queue and are not held yet. */
  private arriving = 0;
  private isStopped = false;

  constructor(
    queues: Queues,
    name: string,
    options: Partial<WorkerOptions>,
    private readonly listener: SupplyListener,
  ) {
    this.worker = queues.work<TaskJob>(name, options, (job) => this.process(job));
    this.worker.on('active', () => {
      this.arriving++;
      this.adjust();
    });
    this.worker.on('drained', () => this.giveUp([...this.takers.keys()].slice(this.arriving)));
  }

  get size(): number {
    return this.held.size;
  }

  get isRunning(): boolean {
    return this.isStandingBy || this.worker.isRunning();
  }

  /** A held job, or else the next from the queue. Undefined if none comes, as from a queue that is paused. */
  async take(): Promise<HeldJob | undefined> {
    const [job] = this.held.keys();
    if (job) return remove(this.held, job);
    if (this.isStopped) return undefined;
    return new Promise((taker) => {
      this.takers.set(
        taker,
        setTimeout(() => this.giveUp([taker]), TAKE_MS),
      );
      this.adjust();
    });
  }

  /** Also for a job that was taken and could not be used. */
  hold(job: HeldJob): void {
    const [taker] = this.takers.keys();
    if (taker) return remove(this.takers, taker)(job);
    if (this.isStopped) return job.end(false);
    const giveBack = (): void => {
      this.standBy(true);
      remove(this.held, job).end(false);
    };
    this.held.set(job, undefined);
    // Not while a slow search is under way, since a rate limit would count the job although it began nothing.
    void this.listener.onChange().then(() => {
      if (this.held.has(job) && !this.held.get(job)) this.held.set(job, setTimeout(giveBack, HOLD_MS));
    });
  }

  /** The jobs that are held now. */
  snapshot(): HeldJob[] {
    return [...this.held.keys()];
  }

  /** Completes jobs that no task is left for, as after a cancel. */
  discard(jobs: HeldJob[]): void {
    for (const job of jobs) if (this.held.has(job)) remove(this.held, job).end(true);
  }

  standBy(isStandingBy: boolean): void {
    if (isStandingBy === this.isStandingBy) return;
    this.isStandingBy = isStandingBy;
    this.adjust();
    void this.listener.onChange();
  }

  stop(): void {
    this.isStopped = true;
    this.isStandingBy = false;
    this.adjust();
    for (const job of this.held.keys()) remove(this.held, job).end(false);
    this.giveUp([...this.takers.keys()]);
  }

  /** With no job to be had, there is nothing to stand by for. */
  private giveUp(takers: Taker[]): void {
    for (const taker of takers) remove(this.takers, taker)(undefined);
    if (takers.length > 0) this.standBy(false);
  }

  private async process(job: Job<TaskJob>): Promise<void> {
    // If this fails, the sweep does it.
    if (!job.data.isInLine) await this.listener.onDue(job.data).catch(() => {});
    this.arriving--;
    if (await new Promise<boolean>((end) => this.hold({ end }))) return;
    await job.moveToWait(job.token);
    throw new WaitingError();
  }

  private adjust(): void {
    const wantsJobs = !this.isStopped && (!this.isStandingBy || this.takers.size > this.arriving);
    if (wantsJobs === this.worker.isPaused()) void (wantsJobs ? this.worker.resume() : this.worker.pause(true));
  }
}

function remove<Entry>(entries: Map<Entry, NodeJS.Timeout | undefined>, entry: Entry): Entry {
  clearTimeout(entries.get(entry));
  entries.delete(entry);
  return entry;
}
