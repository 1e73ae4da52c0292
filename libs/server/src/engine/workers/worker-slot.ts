import type { Slots } from '../../concurrency/slots.js';

/** A durable run's share of its worker: one slot from each pool, which it gives up while it only waits. */
export class WorkerSlot {
  /** Resolves when the slot is first given up for a wait. */
  readonly lent: Promise<void>;
  private onLend!: () => void;
  private held = false;
  private closed = false;
  private waits = 0;
  private acquiring?: Promise<void>;

  constructor(
    private readonly pools: Slots[],
    private readonly priority: number,
  ) {
    this.lent = new Promise((resolve) => (this.onLend = resolve));
  }

  acquire(): Promise<void> {
    return (this.acquiring ??= this.acquireAll());
  }

  async idle<Result>(work: Promise<Result>): Promise<Result> {
    this.waits++;
    this.release();
    this.onLend();
    try {
      return await work;
    } finally {
      if (--this.waits === 0 && !this.closed) await this.acquire();
    }
  }

  close(): void {
    this.closed = true;
    this.release();
  }

  private async acquireAll(): Promise<void> {
    for (const pool of this.pools) await pool.acquire(this.priority);
    this.held = true;
    if (this.closed || this.waits > 0) this.release();
  }

  private release(): void {
    if (!this.held) return;
    this.held = false;
    this.acquiring = undefined;
    for (const pool of this.pools) pool.release();
  }
}
