import { detached } from './detached.js';
import { Slots } from './slots.js';

export interface BatchRules<Item, Result> {
  /** Returns one result per item, in their order. */
  run(items: Item[]): Promise<Result[]>;
  /** An item's size, where items can be large enough to matter. */
  bytesOf?(item: Item): number;
  /** Whether a failure may be one item's doing. The items are then run one by one, so that only that one fails. */
  blamesItem?(error: unknown): boolean;
  /** How many batches may leave together, when more is waiting than one takes. One unless set. */
  atOnce?: number;
}

export interface Backlog {
  size: number;
  ageMs: number;
}

interface Entry<Item, Result> {
  item: Item;
  addedAt: number;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

const MAX_ITEMS = 256;
const MAX_BYTES = 8 * 2 ** 20;
/** An item of more than this gains nothing from company, and would make its company wait. */
const LARGE_BYTES = 256 * 1024;
const ALONE_AT_ONCE = 2;

/** Gathers items while the previous batch is in flight and runs them as one. Nothing waits on a timer. */
export class Batcher<Item, Result> {
  private readonly waiting: Entry<Item, Result>[] = [];
  private readonly alone = new Slots(ALONE_AT_ONCE);
  private inFlight: Entry<Item, Result>[] = [];
  private readonly apart = new Set<Entry<Item, Result>>();
  private busy = false;

  constructor(private readonly rules: BatchRules<Item, Result>) {}

  /** How many items have no result yet, and how long the first of them has waited. */
  get backlog(): Backlog {
    const { apart, inFlight, waiting } = this;
    const [[firstApart], now] = [apart, performance.now()];
    const since = Math.min(firstApart?.addedAt ?? now, (inFlight[0] ?? waiting[0])?.addedAt ?? now);
    return { size: apart.size + inFlight.length + waiting.length, ageMs: now - since };
  }

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, addedAt: performance.now(), resolve, reject });
      if (!this.busy) detached(() => this.schedule());
    });
  }

  /** For an item that may be slow or fail. It runs beside the batches, and holds up none of them. */
  async addAlone(item: Item): Promise<Result> {
    await this.alone.acquire();
    try {
      return (await this.rules.run([item]))[0];
    } finally {
      this.alone.release();
    }
  }

  /** Runs after the event loop's I/O phase, so that requests which arrived together leave together. */
  private schedule(): void {
    this.inFlight = [];
    this.busy = this.waiting.length > 0;
    if (this.busy) setImmediate(() => void this.runNext().then(() => this.schedule()));
  }

  private runNext(): Promise<unknown> {
    const batches = [this.take()];
    while (this.waiting.length > 0 && batches.length < (this.rules.atOnce ?? 1)) batches.push(this.take());
    this.inFlight = batches.flat();
    return Promise.all(batches.map((batch) => this.run(batch)));
  }

  private take(): Entry<Item, Result>[] {
    const batch: Entry<Item, Result>[] = [];
    let [taken, bytes] = [0, 0];
    while (taken < Math.min(this.waiting.length, MAX_ITEMS) && bytes < MAX_BYTES) {
      const entry = this.waiting[taken++];
      const size = this.rules.bytesOf?.(entry.item) ?? 0;
      if (size > LARGE_BYTES) {
        this.runAlone(entry);
      } else {
        batch.push(entry);
        bytes += size;
      }
    }
    this.waiting.splice(0, taken);
    return batch;
  }

  private async run(batch: Entry<Item, Result>[]): Promise<void> {
    if (batch.length === 0) return;
    try {
      const results = await this.rules.run(batch.map(({ item }) => item));
      batch.forEach((entry, index) => entry.resolve(results[index]));
    } catch (error) {
      const isolate = batch.length > 1 && this.rules.blamesItem?.(error);
      for (const entry of batch) {
        if (isolate) this.runAlone(entry);
        else entry.reject(error);
      }
    }
  }

  private runAlone(entry: Entry<Item, Result>): void {
    this.apart.add(entry);
    this.addAlone(entry.item)
      .finally(() => this.apart.delete(entry))
      .then(entry.resolve, entry.reject);
  }
}
