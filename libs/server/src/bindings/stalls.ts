import type { Writable } from 'node:stream';

/** What a caller must send or read within `limits.stallMs`. */
export const PIECE_BYTES = 64 * 1024;

/** Calls `cutOff` once a transfer has not moved a piece in time. */
export class StallWatch {
  private readonly timer: NodeJS.Timeout;
  private verdict?: NodeJS.Immediate;
  private bytes = 0;

  constructor(stallMs: number, cutOff: () => void) {
    // After the I/O that is due, since it may be this process that was held up.
    this.timer = setTimeout(() => (this.verdict = setImmediate(cutOff)), stallMs).unref();
  }

  moved(bytes = PIECE_BYTES): void {
    if ((this.bytes += bytes) < PIECE_BYTES) return;
    this.bytes = 0;
    clearImmediate(this.verdict);
    this.timer.refresh();
  }

  stop(): void {
    clearTimeout(this.timer);
    clearImmediate(this.verdict);
  }
}

/** For a write whose progress cannot be seen. */
export function timeToRead(bytes: number, stallMs: number): number {
  return stallMs * Math.max(1, Math.sqrt(bytes / 2 ** 20));
}

/** Resolves when a connection whose buffer was full can take more, or is gone. It is cut off if that takes too long. */
export function drained(
  connection: Writable,
  patienceMs: number,
  cutOff: () => unknown = () => connection.destroy(),
): Promise<void> {
  return new Promise((resolve) => {
    if (connection.destroyed) return resolve();
    const watch = new StallWatch(patienceMs, cutOff);
    const done = (): void => {
      watch.stop();
      connection.off('drain', done).off('close', done);
      resolve();
    };
    connection.on('drain', done).on('close', done);
  });
}
