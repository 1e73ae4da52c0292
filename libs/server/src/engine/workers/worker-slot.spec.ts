import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { setImmediate as settled } from 'node:timers/promises';
import { Slots } from '../../concurrency/slots.js';
import { WorkerSlot } from './worker-slot.js';

function waitIn(slot: WorkerSlot) {
  const wait = { end: () => {}, hasResumed: false };
  void slot.idle(new Promise<void>((end) => (wait.end = end))).then(() => (wait.hasResumed = true));
  return wait;
}

function freeIn(pool: Slots): number {
  let free = 0;
  while (pool.tryAcquire()) free++;
  return free;
}

async function held() {
  const pools = [new Slots(1), new Slots(1)];
  const slot = new WorkerSlot(pools, 0);
  await slot.acquire();
  return { slot, pools, taken: () => pools.map(({ isFull }) => isFull) };
}

describe("a run's slot", () => {
  it('is one from each pool, however often it is asked for or closed', async () => {
    const pools = [new Slots(2), new Slots(3)];
    const slot = new WorkerSlot(pools, 0);
    await Promise.all([slot.acquire(), slot.acquire()]);
    expect(pools.map(freeIn)).toEqual([1, 2]);
    slot.close();
    slot.close();
    expect(pools.map(freeIn)).toEqual([1, 1]);
  });

  it('is waited for with its priority', async () => {
    const { slot, pools } = await held();
    const waiting = [0, 1].map((priority) => new WorkerSlot(pools, priority).acquire().then(() => priority));
    slot.close();
    expect(await Promise.race(waiting)).toBe(1);
  });

  it('is lent during a wait, and the run goes on only when it has it back', async () => {
    const { slot, pools } = await held();
    const [wait, borrower] = [waitIn(slot), new WorkerSlot(pools, 0)];
    await Promise.all([slot.lent, borrower.acquire()]);
    wait.end();
    await settled();
    expect(wait.hasResumed).toBe(false);
    borrower.close();
    await settled();
    expect(wait.hasResumed).toBe(true);
  });

  it('is taken back after a wait that fails', async () => {
    const { slot, taken } = await held();
    await expect(slot.idle(Promise.reject(new Error('failed')))).rejects.toThrow('failed');
    expect(taken()).toEqual([true, true]);
  });

  it('stays lent until the last of several waits has ended', async () => {
    const { slot, taken } = await held();
    const waits = [waitIn(slot), waitIn(slot)];
    waits[0].end();
    await settled();
    expect(taken()).toEqual([false, false]);
    waits[1].end();
    await settled();
    expect(taken()).toEqual([true, true]);
  });

  it('is neither lost nor doubled, and strands no wait, in whatever order runs wait and end', async () => {
    const action = fc.tuple(fc.nat(2), fc.constantFrom('wait', 'resume', 'close', 'settle'));
    const property = fc.asyncProperty(fc.array(action, { size: 'medium' }), async (actions) => {
      const pools = [new Slots(1), new Slots(2)];
      const runs = [0, 1, 2].map((priority) => ({
        slot: new WorkerSlot(pools, priority),
        waits: [] as ReturnType<typeof waitIn>[],
        ended: 0,
      }));
      for (const { slot } of runs) void slot.acquire();
      for (const [index, what] of actions) {
        const run = runs[index];
        if (what === 'wait') run.waits.push(waitIn(run.slot));
        if (what === 'resume' && run.ended < run.waits.length) run.waits[run.ended++].end();
        if (what === 'close') run.slot.close();
        if (what === 'settle') await settled();
      }
      const waits = runs.flatMap((run) => run.waits);
      for (const wait of waits) wait.end();
      for (const { slot } of runs) slot.close();
      await settled();
      expect(waits.filter(({ hasResumed }) => !hasResumed)).toEqual([]);
      expect(pools.map(freeIn)).toEqual([1, 2]);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
