import { MAX_TAKEOVERS } from '../runs/task-recovery.js';

/** How many suspects a worker runs at once, by the takeovers that the worst of them has had. */
const GROUP_SIZES = [Infinity, Infinity, Infinity, 64, 8, 1];
const SUSPECT_TAKEOVERS = GROUP_SIZES.findIndex(Number.isFinite);

/**
 * A task that has lost several workers may be what kills them. Such suspects run in groups that shrink with each
 * death, so the harmless ones finish side by side, and the one that is to blame has its last run without them.
 */
export class Quarantine {
  /** This worker's runs, counted by their takeovers. */
  private readonly running = GROUP_SIZES.map(() => 0);

  /** The most takeovers that a task may have had to begin now. */
  get mostTakeovers(): number {
    const refused = GROUP_SIZES.findIndex((_, takeovers) => !this.admits(takeovers));
    return refused < 0 ? MAX_TAKEOVERS : refused - 1;
  }

  admits(takeovers: number): boolean {
    if (takeovers === 0) return true;
    const worst = Math.max(takeovers, this.running.findLastIndex(Boolean));
    // One more death would fail that task, so it keeps away from all that have been present at any.
    if (worst >= MAX_TAKEOVERS) return this.countFrom(1) === 0;
    return takeovers < SUSPECT_TAKEOVERS || this.countFrom(SUSPECT_TAKEOVERS) < GROUP_SIZES[worst];
  }

  enter(takeovers: number): void {
    this.running[takeovers]++;
  }

  leave(takeovers: number): void {
    this.running[takeovers]--;
  }

  private countFrom(takeovers: number): number {
    return this.running.slice(takeovers).reduce((sum, count) => sum + count);
  }
}
