import { describe, expect, it } from 'vitest';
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

async function slotOf(pool: Slots): Promise<WorkerSlot> {
  await pool.acquire();
  return new WorkerSlot(pool);
}

describe("a run's slot", () => {
  it('is given up once, however often it is closed', async () => {
    const pool = new Slots(2);
    const slot = await slotOf(pool);
    slot.close();
    slot.close();
    expect(freeIn(pool)).toBe(2);
  });

  it('is lent during a wait, and the run goes on only when it has it back', async () => {
    const pool = new Slots(1);
    const slot = await slotOf(pool);
    const wait = waitIn(slot);
    const [borrower] = await Promise.all([slotOf(pool), slot.lent]);
    wait.end();
    await settled();
    expect(wait.hasResumed).toBe(false);
    borrower.close();
    await settled();
    expect(wait.hasResumed).toBe(true);
  });

  it('is taken back after a wait that fails', async () => {
    const pool = new Slots(1);
    const slot = await slotOf(pool);
    await expect(slot.idle(Promise.reject(new Error('failed')))).rejects.toThrow('failed');
    expect(pool.isFull).toBe(true);
  });

  it('stays lent until the last of several waits has ended', async () => {
    const pool = new Slots(1);
    const slot = await slotOf(pool);
    const waits = [waitIn(slot), waitIn(slot)];
    waits[0].end();
    await settled();
    expect(pool.isFull).toBe(false);
    waits[1].end();
    await settled();
    expect(pool.isFull).toBe(true);
  });

  it('is neither lost nor doubled, and strands no wait, in whatever order runs wait and end', async () => {
    const action = fc.tuple(fc.nat(2), fc.constantFrom('wait', 'resume', 'close', 'settle'));
    const property = fc.asyncProperty(fc.array(action, { size: 'medium' }), async (actions) => {
      const pool = new Slots(0);
      const runs = [0, 1, 2].map(() => ({
        slot: new WorkerSlot(pool),
        waits: [] as ReturnType<typeof waitIn>[],
        ended: 0,
      }));
      // Others take two of the three as soon as they are lent.
      for (const _ of [1, 2]) void pool.acquire();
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
      expect(freeIn(pool)).toBe(1);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
