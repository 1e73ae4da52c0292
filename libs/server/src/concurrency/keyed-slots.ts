import { Slots } from './slots.js';

/** Caps the work in progress under each key. */
export class KeyedSlots {
  private readonly byKey = new Map<string, { slots: Slots; users: number }>();

  constructor(private readonly size: number) {}

  async run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const entry = this.byKey.get(key) ?? { slots: new Slots(this.size), users: 0 };
    this.byKey.set(key, entry);
    entry.users++;
    await entry.slots.acquire();
    try {
      return await work();
    } finally {
      entry.slots.release();
      if (--entry.users === 0) this.byKey.delete(key);
    }
  }
}
