export interface BatchRules<Item, Result> {
  /** Returns one result per item, in their order. */
  run(items: Item[]): Promise<Result[]>;
  /** An item's size, where items can be large enough to matter. */
  bytesOf?(item: Item): number;
  /** Whether a failure may be one item's doing. The items are then run one by one, so that only that one fails. */
  blamesItem?(error: unknown): boolean;
}

interface Entry<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

const MAX_ITEMS = 256;
const MAX_BYTES = 8 * 2 ** 20;

/** Gathers items while the previous batch is in flight and runs them as one. Nothing waits on a timer. */
export class Batcher<Item, Result> {
  private readonly waiting: Entry<Item, Result>[] = [];
  private busy = false;

  constructor(private readonly rules: BatchRules<Item, Result>) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      if (!this.busy) this.schedule();
    });
  }

  /** Runs after the event loop's I/O phase, so that requests which arrived together leave together. */
  private schedule(): void {
    this.busy = this.waiting.length > 0;
    if (this.busy) setImmediate(() => void this.run(this.take()).then(() => this.schedule()));
  }

  private take(): Entry<Item, Result>[] {
    let count = 0;
    for (let bytes = 0; count < Math.min(this.waiting.length, MAX_ITEMS) && bytes < MAX_BYTES; count++) {
      bytes += this.rules.bytesOf?.(this.waiting[count].item) ?? 0;
    }
    return this.waiting.splice(0, count);
  }

  private async run(batch: Entry<Item, Result>[]): Promise<void> {
    try {
      const results = await this.rules.run(batch.map(({ item }) => item));
      batch.forEach((entry, index) => entry.resolve(results[index]));
    } catch (error) {
      const isolate = batch.length > 1 && this.rules.blamesItem?.(error);
      for (const entry of batch) {
        if (isolate) await this.run([entry]);
        else entry.reject(error);
      }
    }
  }
}
