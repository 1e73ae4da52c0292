import { PostgresConnection, PostgresQueueBackend } from 'bullmq';

/** Where BullMQ announces a queue that has gained a job. */
export const JOBS_CHANNEL = 'bullmq_jobs';

/** BullMQ's own checks the schema on first use and remembers a failure for good. Boot has already made that check. */
export class CheckedConnection extends PostgresConnection {
  override async waitUntilReady(): Promise<void> {}
}

/** Waits for a call to `wake`, where BullMQ's own would take a listening connection for every queue. */
export class WakeableBackend extends PostgresQueueBackend {
  private woken = false;
  private endWait?: () => void;

  wake(): void {
    this.woken = true;
    this.endWait?.();
  }

  override async waitForJob(seconds: number): Promise<null> {
    let timer: NodeJS.Timeout | undefined;
    if (!this.woken)
      await new Promise<void>((resolve) => (timer = setTimeout((this.endWait = resolve), seconds * 1000)));
    clearTimeout(timer);
    this.woken = false;
    return null;
  }

  override async disconnectBlocking(): Promise<void> {
    this.wake();
  }
}
