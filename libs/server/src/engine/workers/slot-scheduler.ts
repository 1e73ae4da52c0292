import { Logger } from '@nestjs/common';
import { Batcher } from '../../concurrency/batcher.js';
import { succeedsWithin } from '../../concurrency/within.js';
import { isOutage } from '../../storage/database/outage.js';
import type { QueuedTask, TaskLines } from '../../storage/queues/task-lines.js';
import type { Lane } from './lane.js';
import { Quarantine } from './quarantine.js';
import { Rotation } from './rotation.js';
import type { Start, TaskStarter } from './task.starter.js';
import { WorkerSlot } from './worker-slot.js';

/** How soon a worker looks again for tasks, while there are some that it cannot begin. */
const RETRY_MS = 250;
/** The next round waits for this one's claims, so that more jobs share it. It does not wait for a slow one. */
const GATHER_MS = 50;
/** With this many waiting for memory, the worker has none to look for more. */
const MOST_LINES_LEFT_OUT = 256;

/** Lanes whose tasks compete for the same slots. */
interface Contest {
  lanes: Lane[];
  rotation: Rotation;
}

/** A queued task, or a run that wants a slot again. */
interface Contender {
  lane: Lane;
  owner: string;
  takeovers: number;
  place: number;
  /** Takes a slot, or returns false if it cannot use one now. */
  begin(): boolean;
}

/** Gives out a worker's slots: by the skills' priority, and then round the callers who have work. */
export class SlotScheduler {
  private readonly logger = new Logger('A2aWorker');
  private readonly rounds = new Batcher<void, void>({ run: () => this.round().then(() => []) });
  /** For skills that compete with each other, by their priority. */
  private readonly rotations = new Map<number, Rotation>();
  private readonly quarantine = new Quarantine();
  private readonly starts: Promise<void>[] = [];
  private nextRound?: Promise<void>;
  private retry?: NodeJS.Timeout;

  constructor(
    private readonly lanes: Lane[],
    private free: number,
    private readonly lines: TaskLines,
    private readonly starter: TaskStarter,
  ) {
    starter.changes.subscribe(() => this.wake());
  }

  /** Resolves when a round has taken account of how things stand now. */
  look(): Promise<void> {
    return (this.nextRound ??= this.rounds.add());
  }

  private wake(): void {
    void this.look();
  }

  private async round(): Promise<void> {
    this.nextRound = undefined;
    // A slot that comes free meanwhile may be due to somebody whom this search does not reach.
    let slots = this.free;
    if (slots === 0) return;
    const contests = this.contests();
    const queued = await this.search(contests);
    for (const { lanes, rotation } of contests) {
      const contenders = lanes.flatMap((lane) => this.contendersOf(lane, queued.get(lane)));
      rotation.go(
        contenders.sort((a, b) => a.place - b.place),
        (contender) => {
          const hasBegun = slots > 0 && this.admits(contender) && contender.begin();
          if (hasBegun) slots--;
          return hasBegun;
        },
      );
    }
    if (queued.size === 0) return;
    await succeedsWithin(GATHER_MS, Promise.all(this.starts.splice(0)));
    // What was found has been begun or left out, and there may be more behind it.
    this.wake();
  }

  /** Skills compete only if the worker cannot serve them all. Otherwise one's traffic would upset another's turns. */
  private contests(): Contest[] {
    const lanes = this.lanes.filter(({ demand }) => demand > 0);
    const alone = (lane: Lane): Contest => ({ lanes: [lane], rotation: lane.rotation });
    if (lanes.reduce((sum, { demand }) => sum + demand, 0) <= this.free) return lanes.map(alone);
    const priorities = [...new Set(lanes.map(({ priority }) => priority))].sort((a, b) => b - a);
    return priorities.map((priority) => {
      const equals = lanes.filter((lane) => lane.priority === priority);
      if (equals.length === 1) return alone(equals[0]);
      if (!this.rotations.has(priority)) this.rotations.set(priority, new Rotation());
      return { lanes: equals, rotation: this.rotations.get(priority)! };
    });
  }

  /** The tasks that are next, of the lanes that have any. */
  private async search(contests: Contest[]): Promise<Map<Lane, QueuedTask[]>> {
    const found = new Map<Lane, QueuedTask[]>();
    const searches = contests.flatMap(({ lanes, rotation }) =>
      lanes
        .filter(({ startable }) => startable > 0)
        .map((lane) => ({
          lane,
          jobs: lane.jobs.snapshot(),
          agent: lane.skill.agentId,
          skill: lane.skill.id,
          after: rotation.last,
          count: Math.min(lane.startable, this.free),
        })),
    );
    const filter = { mostTakeovers: this.quarantine.mostTakeovers, ...this.starter.filter };
    if (searches.length === 0 || filter.lines.length >= MOST_LINES_LEFT_OUT) return found;
    try {
      const fronts = await this.lines.fronts(searches, filter);
      searches.forEach(({ lane, jobs }, index) => {
        const { tasks, hasOthers } = fronts[index];
        if (tasks.length > 0) return found.set(lane, tasks);
        if (hasOthers) return this.wakeSoon();
        // A job is added after its task is in line, so the search would have seen the tasks of those that came before it.
        lane.jobs.discard(jobs);
        lane.jobs.standBy(false);
      });
    } catch (error) {
      if (!isOutage(error)) this.logger.error('Could not look for queued tasks', (error as Error).stack);
      this.wakeSoon();
    }
    return found;
  }

  private contendersOf(lane: Lane, tasks: QueuedTask[] = []): Contender[] {
    const resuming = [...lane.resumptions].map((run): Contender => {
      const begin = (): boolean => {
        this.take(lane, run.takeovers);
        run.resume();
        return lane.resumptions.delete(run);
      };
      return { lane, owner: run.owner, takeovers: run.takeovers, place: 0, begin };
    });
    const queued = tasks.map((task): Contender => {
      const begin = (): boolean => {
        const start = lane.startable > 0 ? this.starter.admit(task) : undefined;
        if (start) this.starts.push(this.start(lane, task, start));
        return start !== undefined;
      };
      return { lane, owner: task.owner, takeovers: task.takeovers, place: task.place, begin };
    });
    return [...resuming, ...queued];
  }

  private admits({ lane, takeovers }: Contender): boolean {
    return lane.free > 0 && this.quarantine.admits(takeovers);
  }

  /** Resolves once the run has begun, or its slot is free again. */
  private async start(lane: Lane, { owner, takeovers }: QueuedTask, start: Start): Promise<void> {
    this.take(lane, takeovers);
    const slot = new WorkerSlot({
      acquire: () =>
        new Promise((resume) => {
          lane.resumptions.add({ owner, takeovers, resume });
          this.wake();
        }),
      release: () => this.give(lane, takeovers),
    });
    const job = await lane.jobs.take();
    const run = job && (await start.begin(lane.skill, (work) => slot.idle(work)));
    if (!run) {
      start.cancel();
      if (job) lane.jobs.hold(job);
      return slot.close();
    }
    // From here on its own concurrency keeps it from taking jobs that it has no slot for.
    if (lane.free === 0 && this.free > 0) lane.jobs.standBy(false);
    // The job ends with the run, or earlier if that lends out its slot, so that the queue moves on.
    void Promise.race([slot.lent, run.done.then(() => slot.close())]).then(() => job.end(true));
  }

  private take(lane: Lane, takeovers: number): void {
    lane.free--;
    this.free--;
    this.quarantine.enter(takeovers);
  }

  private give(lane: Lane, takeovers: number): void {
    lane.free++;
    this.free++;
    this.quarantine.leave(takeovers);
    this.wake();
  }

  private wakeSoon(): void {
    if (this.retry) return;
    this.retry = setTimeout(() => {
      this.retry = undefined;
      this.wake();
    }, RETRY_MS).unref();
  }
}
