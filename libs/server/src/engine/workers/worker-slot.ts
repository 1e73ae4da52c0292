/** Where a run gets its slot back, and gives it up. */
export interface SlotSource {
  acquire(): Promise<void>;
  release(): void;
}

/** The slot that a durable run begins with. It gives it up while it only waits. */
export class WorkerSlot {
  /** Resolves when the slot is first given up for a wait. */
  readonly lent: Promise<void>;
  private onLend!: () => void;
  private held = true;
  private closed = false;
  private waits = 0;
  private acquiring?: Promise<void>;

  constructor(private readonly source: SlotSource) {
    this.lent = new Promise((resolve) => (this.onLend = resolve));
  }

  async idle<Result>(work: Promise<Result>): Promise<Result> {
    this.waits++;
    this.release();
    this.onLend();
    try {
      return await work;
    } finally {
      if (--this.waits === 0 && !this.closed) await (this.acquiring ??= this.acquire());
    }
  }

  close(): void {
    this.closed = true;
    this.release();
  }

  private async acquire(): Promise<void> {
    await this.source.acquire();
    this.held = true;
    this.acquiring = undefined;
    if (this.closed || this.waits > 0) this.release();
  }

  private release(): void {
    if (!this.held) return;
    this.held = false;
    this.source.release();
  }
}
