import { describe, expect, it } from 'vitest';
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

  it('go to one waiter for each release, in order of arrival', async () => {
    const slots = new Slots(0);
    const served: number[] = [];
    for (const arrival of [0, 1, 2]) void slots.acquire().then(() => served.push(arrival));
    slots.release();
    slots.release();
    await settled();
    expect([served, slots.isFull]).toEqual([[0, 1], true]);
  });
});
