import type { Backlog } from '../../concurrency/batcher.js';

/** A process is behind while this many writes are waiting, and the first of them has for this long. */
const BEHIND = { size: 32, ageMs: 200 };
/** Being behind again within this time counts as still being so. */
const RESPITE_MS = 1000;

/**
 * Tells a lasting overload from a burst. Every task's writes wait for the event loop and for the database, so their
 * backlog shows a want of either.
 */
export class Overload {
  private since?: number;
  private lastBehindAt = 0;

  constructor(private readonly toleranceMs: number) {}

  /** Whether the process is behind now, and has been for longer than it tolerates. */
  isLasting({ size, ageMs }: Backlog, now = performance.now()): boolean {
    if (size < BEHIND.size || ageMs < BEHIND.ageMs) {
      if (now - this.lastBehindAt > RESPITE_MS) this.since = undefined;
      return false;
    }
    this.lastBehindAt = now;
    return now - (this.since ??= now) >= this.toleranceMs;
  }
}
