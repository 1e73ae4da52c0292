import type { Backlog } from '../../concurrency/batcher.js';

/**
 * A process is behind while so many writes are waiting and the first of them has for so long, or if it was so within the
 * respite. Once it sheds it keeps a shorter backlog, and does not take each lull for the end of the overload.
 */
const AT_FIRST = { size: 32, ageMs: 200, respiteMs: 1000 };
const ONCE_SHEDDING = { size: 8, ageMs: 200, respiteMs: 5000 };

/**
 * Tells a lasting overload from a burst. Every task's writes wait for the event loop and for the database, so their
 * backlog shows a want of either.
 */
export class Overload {
  private since?: number;
  private lastBehindAt = 0;
  private rule = AT_FIRST;

  constructor(private readonly toleranceMs: number) {}

  /** Whether the process is behind now, and has been for longer than it tolerates. */
  isLasting({ size, ageMs }: Backlog, now = performance.now()): boolean {
    if (size < this.rule.size || ageMs < this.rule.ageMs) {
      if (now - this.lastBehindAt > this.rule.respiteMs) [this.since, this.rule] = [undefined, AT_FIRST];
      return false;
    }
    this.lastBehindAt = now;
    if (now - (this.since ??= now) >= this.toleranceMs) this.rule = ONCE_SHEDDING;
    return this.rule === ONCE_SHEDDING;
  }
}
