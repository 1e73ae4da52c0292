import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { MemoryHandledStore } from './memory.store.js';

const DAY_MS = 86_400_000;

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

describe('MemoryHandledStore', () => {
  it('frees a claim whose lease has run out', () => {
    const store = new MemoryHandledStore(1000);
    expect([store.claim('a', 500), store.claim('a', 500)]).toEqual(['claimed', 'busy']);
    vi.advanceTimersByTime(501);
    expect(store.claim('a', 500)).toBe('claimed');
  });

  it('forgets old keys beyond its capacity, and no fresh ones', () => {
    const store = new MemoryHandledStore(1000);
    const flood = (round: number) => {
      for (let index = 0; index <= 100_000; index++) store.complete(`${round} ${index}`, DAY_MS);
    };
    flood(0);
    flood(1);
    expect(store.claim('0 0', 1)).toBe('handled');
    for (const round of [2, 3]) {
      vi.advanceTimersByTime(1001);
      flood(round);
    }
    expect([store.claim('0 0', 1), store.claim('2 0', 1)]).toEqual(['claimed', 'handled']);
  });
});
