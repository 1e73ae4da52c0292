import type { Claim, HandledStore } from './handled.store.js';

const CAPACITY = 100_000;

/** The store of a single process. It forgets the oldest keys beyond its capacity, but none younger than `minKeepMs`. */
export class MemoryHandledStore implements HandledStore {
  private readonly leaseEnds = new Map<string, number>();
  /** Two generations, since dropping a whole one costs nothing for each key. */
  private recent = new Set<string>();
  private older = new Set<string>();
  private recentSince = Date.now();

  constructor(private readonly minKeepMs: number) {}

  claim(key: string, leaseMs: number): Claim {
    if (this.recent.has(key) || this.older.has(key)) return 'handled';
    if ((this.leaseEnds.get(key) ?? 0) > Date.now()) return 'busy';
    this.leaseEnds.set(key, Date.now() + leaseMs);
    return 'claimed';
  }

  complete(key: string, keepMs: number): void {
    this.release(key);
    if (Date.now() - this.recentSince > (this.recent.size < CAPACITY ? keepMs : this.minKeepMs)) {
      [this.older, this.recent, this.recentSince] = [this.recent, new Set(), Date.now()];
    }
    this.recent.add(key);
  }

  release(key: string): void {
    this.leaseEnds.delete(key);
  }
}
