import { A2aError, TaskState, type TaskChange } from '@a2a/protocol';
import { describe, expect, it, vi } from 'vitest';
import fc from 'fast-check';
import { setImmediate as settled } from 'node:timers/promises';
import { Budget } from '../../concurrency/budget.js';
import type { LogPage, LogReader } from '../../storage/tasks/log.reader.js';
import { Follower, type HeldSlice } from './follower.js';

const PAGE = 3;
const MiB = 2 ** 20;

/** An event that bears its own number. */
const change = (seq: number): TaskChange => ({ status: { state: TaskState.Working, timestamp: `${seq}` } });

function slice(firstSeq: number, lastSeq: number, cost = 1): HeldSlice {
  return { firstSeq, changes: Array.from({ length: lastSeq + 1 - firstSeq }, (_, n) => change(firstSeq + n)), cost };
}

function pageOf(firstSeq: number, lastSeq: number, taskSeq: number, more?: Partial<LogPage>): LogPage {
  return { firstSeq, changes: slice(firstSeq, lastSeq).changes, taskSeq, isActive: true, ...more };
}

function following(seq: number, lastSeq: number, budget = new Budget(100 * MiB, 100 * MiB)) {
  const log = { lastSeq };
  const page = vi.fn<LogReader['page']>(async (_key, after) =>
    pageOf(after + 1, Math.min(after + PAGE, log.lastSeq), log.lastSeq),
  );
  const onClose = vi.fn<(closed: Follower) => void>();
  return {
    follower: new Follower('key', seq, budget.open('alice'), { page } as unknown as LogReader, onClose),
    log,
    page,
    onClose,
  };
}

describe('a follower', () => {
  it('waits for what is offered, and does not read the log for it', async () => {
    const { follower, page } = following(0, 2);
    const next = follower.next();
    follower.offer(slice(1, 2));
    expect([await next, follower.seq]).toEqual([slice(1, 2), 2]);
    expect(page).not.toHaveBeenCalled();
  });

  it('leaves out the events that its reader has', async () => {
    const { follower } = following(3, 5);
    follower.offer(slice(1, 2));
    follower.offer(slice(3, 5));
    expect(await follower.next()).toEqual(slice(4, 5));
  });

  it('fills a hole from the log, a page at a time', async () => {
    const { follower } = following(0, 5);
    follower.offer(slice(5, 5));
    expect([await follower.next(), await follower.next()]).toMatchObject([slice(1, 3, 0), slice(4, 5, 0)]);
  });

  it.each([
    ['a slow reader has a few MiB waiting', [3, 3, 3], 100, 6],
    ['a commit is very large', [1, 20], 100, 1],
    ['the budget has no room', [1, 3], 4, 1],
  ])('goes to the log when %s', async (_when, costs, capacity, held) => {
    const budget = new Budget(capacity * MiB, capacity * MiB);
    const { follower } = following(0, costs.length, budget);
    costs.forEach((cost, index) => follower.offer(slice(index + 1, index + 1, cost * MiB)));
    expect(budget.used).toBe(held * MiB);
    expect(await follower.next()).toMatchObject(slice(1, costs.length, 0));
    follower.release();
    expect(budget.used).toBe(0);
  });

  it('stops waiting for memory when it is closed', async () => {
    const budget = new Budget(MiB, 10 * MiB);
    await budget.open('bob').take(2 * MiB);
    const { follower, page } = following(0, 1, budget);
    page.mockImplementation(async (_key, _after, hold) => (await hold.take(2 * MiB), pageOf(1, 1, 1)));
    follower.catchUp();
    const next = follower.next();
    follower.close();
    expect(await next).toBeUndefined();
  });

  it.each([
    ['is shorter than what its reader has', 7, pageOf(4, 3, 2)],
    ["has another event under its reader's last number", 7, pageOf(4, 5, 5, { stampBefore: 8 })],
    ['has the end of a turn where its reader has the start of one', undefined, pageOf(4, 3, 3, { isActive: false })],
  ])('reports a log that %s, before anything that was offered', async (_what, stamp, found) => {
    const { follower, page } = following(3, 5);
    follower.stamp = stamp;
    page.mockResolvedValue(found);
    follower.offer(slice(4, 4));
    follower.catchUp();
    expect(await follower.next()).toBe('rewound');
  });

  it("asks the log about a commit that gives its reader's last number again", async () => {
    const { follower, page } = following(3, 5);
    follower.stamp = 7;
    page.mockResolvedValue(pageOf(4, 5, 5, { stampBefore: 8 }));
    follower.offer({ ...slice(2, 4), stamp: 8 });
    follower.offer({ ...slice(5, 5), stamp: 9 });
    expect(await follower.next()).toBe('rewound');
  });

  it.each([
    ['the task is gone', undefined],
    ['the events are no longer kept', pageOf(1, 0, 5)],
  ])('reports a gap if %s', async (_why, found) => {
    const { follower, page } = following(0, 5);
    page.mockResolvedValue(found);
    follower.catchUp();
    expect(await follower.next()).toBe('gap');
  });

  it('reports no gap if what the log lacks was offered while it read', async () => {
    const { follower, page } = following(0, 2);
    page.mockImplementation(async () => (follower.offer(slice(1, 2)), pageOf(1, 0, 2)));
    follower.catchUp();
    expect(await follower.next()).toEqual(slice(1, 2));
  });

  it('reads again after an outage, and not after any other failure', async () => {
    const { follower, page } = following(0, 5);
    page.mockRejectedValueOnce(A2aError.unavailable('Away'));
    follower.catchUp();
    expect(await follower.next()).toMatchObject(slice(1, 3, 0));
    page.mockRejectedValueOnce(new Error('Broken'));
    await expect(follower.next()).rejects.toThrow('Broken');
  });

  it('gives what was offered before it was closed, and then ends', async () => {
    const { follower, onClose } = following(0, 1);
    follower.offer(slice(1, 1));
    follower.close();
    expect([await follower.next(), await follower.next()]).toEqual([slice(1, 1), undefined]);
    expect(onClose).toHaveBeenCalledWith(follower);
  });

  it('gives each event once and in order, whichever commits it hears of, and however late or often', async () => {
    const commit = fc.record({
      size: fc.integer({ min: 1, max: 5 }),
      cost: fc.constantFrom(1, 3 * MiB, 20 * MiB),
      /** The commits that are offered after this one, counted back from it. */
      offers: fc.array(fc.nat(2), { maxLength: 3 }),
      letsReaderRun: fc.boolean(),
    });
    const property = fc.asyncProperty(fc.array(commit), async (commits) => {
      const { follower, log } = following(0, 0);
      const [committed, seen] = [[] as HeldSlice[], [] as TaskChange[]];
      const read = async () => {
        for (let next; typeof (next = await follower.next()) === 'object';) {
          expect(next.firstSeq).toBe(seen.length + 1);
          seen.push(...next.changes);
          follower.hold.give(next.cost);
        }
      };
      const reading = read();
      for (const { size, cost, offers, letsReaderRun } of commits) {
        committed.unshift(slice(log.lastSeq + 1, (log.lastSeq += size), cost));
        for (const age of offers) if (committed[age]) follower.offer(committed[age]);
        if (letsReaderRun) await settled();
      }
      // Hearing of the last one has to be enough.
      if (committed[0]) follower.offer(committed[0]);
      await settled();
      follower.close();
      await reading;
      expect([seen, follower.hold.bytes]).toEqual([slice(1, log.lastSeq).changes, 0]);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
