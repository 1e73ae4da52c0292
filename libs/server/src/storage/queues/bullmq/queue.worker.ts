import { Worker, type Job } from 'bullmq';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { succeedsWithin } from '../../../concurrency/within.js';

/** Jobs that are taken, one after another, before any of them is begun. */
const FETCH_AHEAD = 8;
const SHORT_PAUSE_MS = 100;

/** A BullMQ worker that starts its jobs and stops promptly, whatever state its backend is in. */
export class QueueWorker extends Worker {
  private processing = 0;
  private readonly stopping = new AbortController();

  /**
   * BullMQ's own takes as many jobs as its concurrency allows before it begins the first or renews a lock. On a slow
   * backend they have all stalled by then, and so the concurrency is kept just ahead of the work. Doing that in
   * the processor would leave out the jobs that are being completed, and cost a quarter of the throughput.
   */
  override async processJob(job: Job, token: string, fetchesNext?: () => boolean): Promise<void | Job> {
    this.pace(+1);
    try {
      return await super.processJob(job, token, fetchesNext);
    } finally {
      this.pace(-1);
    }
  }

  override async run(): Promise<void> {
    this.concurrency = Math.min(this.opts.concurrency!, FETCH_AHEAD);
    await super.run();
  }

  /** BullMQ's own goes back to waiting for news of a job, although that may have come and gone during the pause. */
  override resume(): Promise<void> {
    this['drained'] = false;
    return super.resume();
  }

  /** BullMQ's own close either has no time limit or abandons jobs that were about to end. */
  async closeWithin(ms: number): Promise<void> {
    await this.pause(true);
    const closed = this.close();
    this.stopping.abort();
    if (await succeedsWithin(ms, closed)) return;
    await Promise.allSettled([this.lockManager.close(), this.backend.close(true)]);
  }

  /** BullMQ's own can outlast closing: by a second after a failure, and by up to 30 s under a rate limit. */
  override async delay(ms = SHORT_PAUSE_MS): Promise<void> {
    // Each job that waits to be retried listens.
    setMaxListeners(0, this.stopping.signal);
    await sleep(ms, undefined, { signal: this.stopping.signal }).catch(() => {});
  }

  /** BullMQ's own takes one more job if it was waiting for one when it was paused. */
  protected override async moveToActive(token: string, name?: string): Promise<Job> {
    return this.paused ? (undefined as never) : super.moveToActive(token, name);
  }

  /** BullMQ's own follows a failed check for stalled jobs with a five-second timer that closing does not clear. */
  protected override checkConnectionError<T>(check: () => Promise<T>): Promise<T | undefined> {
    return super.checkConnectionError(check, 0);
  }

  private pace(change: number): void {
    this.processing += change;
    this.concurrency = Math.min(this.opts.concurrency!, this.processing + FETCH_AHEAD);
  }
}
