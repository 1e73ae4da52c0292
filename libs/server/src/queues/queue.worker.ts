import { Worker, type Job } from 'bullmq';
import { succeedsWithin } from '../concurrency/within.js';

/** A BullMQ worker that stops promptly, whatever state its backend is in. */
export class QueueWorker extends Worker {
  /** BullMQ's own close either has no time limit or abandons jobs that were about to end. */
  async closeWithin(ms: number): Promise<void> {
    await this.pause(true);
    if (await succeedsWithin(ms, this.close())) return;
    await Promise.allSettled([this.lockManager.close(), this.backend.close(true)]);
  }

  /** BullMQ's own takes one more job if it was waiting for one when it was paused. */
  protected override async moveToActive(token: string, name?: string): Promise<Job> {
    return this.paused ? (undefined as never) : super.moveToActive(token, name);
  }

  /** BullMQ's own follows a failed check for stalled jobs with a five-second timer that closing does not clear. */
  protected override checkConnectionError<T>(check: () => Promise<T>): Promise<T | undefined> {
    return super.checkConnectionError(check, 0);
  }
}
