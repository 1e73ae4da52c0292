import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { setImmediate as settled } from 'node:timers/promises';
import { Slots } from './slots.js';

describe('slots', () => {
  it('are given out until none is left, and again once one is back', () => {
    const slots = new Slots(2);
    expect([slots.tryAcquire(), slots.isFull, slots.tryAcquire(), slots.isFull]).toEqual([true, false, true, true]);
    expect(slots.tryAcquire()).toBe(false);
    slots.release();
    expect([slots.isFull, slots.tryAcquire()]).toEqual([false, true]);
  });

  it('go straight to a waiter, so that a newcomer cannot jump the line', async () => {
    const slots = new Slots(1);
    await slots.acquire();
    const waiting = slots.acquire();
    slots.release();
    expect(slots.tryAcquire()).toBe(false);
    await waiting;
  });

  it('go to one waiter for each release, by priority and then in order of arrival', async () => {
    const property = fc.asyncProperty(fc.array(fc.integer({ min: -2, max: 2 })), async (priorities) => {
      const slots = new Slots(0);
      const served: number[] = [];
      priorities.forEach((priority, arrival) => void slots.acquire(priority).then(() => served.push(arrival)));
      const line = [...priorities.keys()].sort((a, b) => priorities[b] - priorities[a] || a - b);
      for (let released = 0; released <= line.length; released++) {
        await settled();
        expect([served, slots.isFull]).toEqual([line.slice(0, released), true]);
        slots.release();
      }
      expect(slots.isFull).toBe(false);
    });
    await fc.assert(property, { seed: 1 });
  });
});
