import { Slots } from '../../concurrency/slots.js';

/** Beyond this, an origin's backlog waits in the database and not in memory. */
const MAX_WAITING = 2000;
const LONG_WAIT_MS = 250;

/** Caps the work in progress for each origin, so that a slow one holds up only itself. */
export class OriginSlots {
  private readonly origins = new Map<string, { slots: Slots; users: number }>();

  constructor(private readonly size: number) {}

  isCrowded(origin: string): boolean {
    return (this.origins.get(origin)?.users ?? 0) >= this.size + MAX_WAITING;
  }

  /** `work` is told whether it had to wait long for its turn. */
  async run<T>(origin: string, work: (waited: boolean) => Promise<T>): Promise<T> {
    const entry = this.origins.get(origin) ?? { slots: new Slots(this.size), users: 0 };
    this.origins.set(origin, entry);
    entry.users++;
    const askedAt = performance.now();
    await entry.slots.acquire();
    try {
      return await work(performance.now() - askedAt > LONG_WAIT_MS);
    } finally {
      entry.slots.release();
      if (--entry.users === 0) this.origins.delete(origin);
    }
  }
}
