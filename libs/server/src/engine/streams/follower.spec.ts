import { A2aError, TaskState, type TaskChange } from '@a2a/protocol';
import { describe, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import { setImmediate as settled } from 'node:timers/promises';
import type { LogSlice } from '../../storage/tasks/commits.js';
import type { LogReader } from '../../storage/tasks/log.reader.js';
import { Follower } from './follower.js';

const PAGE = 3;

/** An event that bears its own number. */
const change = (seq: number): TaskChange => ({ status: { state: TaskState.Working, timestamp: `${seq}` } });

function slice(firstSeq: number, lastSeq: number, bytes = 1): LogSlice {
  return { firstSeq, changes: Array.from({ length: lastSeq + 1 - firstSeq }, (_, n) => change(firstSeq + n)), bytes };
}

function following(seq: number, lastSeq: number) {
  const log = { lastSeq };
  const page = jest.fn<LogReader['page']>(async (_key, after) => ({
    ...slice(after + 1, Math.min(after + PAGE, log.lastSeq)),
    taskSeq: log.lastSeq,
  }));
  const onClose = jest.fn<(closed: Follower) => void>();
  return { follower: new Follower('key', seq, { page } as unknown as LogReader, onClose), log, page, onClose };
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
    expect([await follower.next(), await follower.next()]).toMatchObject([slice(1, 3), slice(4, 5)]);
  });

  it('keeps about 1 MiB for a slow reader, who gets the rest from the log', async () => {
    const { follower, page } = following(0, 4);
    for (const seq of [1, 2, 3, 4]) follower.offer(slice(seq, seq, 600_000));
    for (let read = 0; read < 3; read++) await follower.next();
    expect([page.mock.calls, follower.seq]).toEqual([[['key', 2, expect.anything()]], 4]);
  });

  it.each([
    ['the task is gone', undefined],
    ['the events are no longer kept', { ...slice(1, 0), taskSeq: 5 }],
  ])('reports a gap if %s', async (_why, found) => {
    const { follower, page } = following(0, 5);
    page.mockResolvedValue(found);
    follower.catchUp();
    expect(await follower.next()).toBe('gap');
  });

  it('reports no gap if what the log lacks was offered while it read', async () => {
    const { follower, page } = following(0, 2);
    page.mockImplementation(async () => (follower.offer(slice(1, 2)), { ...slice(1, 0), taskSeq: 2 }));
    follower.catchUp();
    expect(await follower.next()).toEqual(slice(1, 2));
  });

  it('reads again after an outage, and not after any other failure', async () => {
    const { follower, page } = following(0, 5);
    page.mockRejectedValueOnce(A2aError.unavailable('Away'));
    follower.catchUp();
    expect(await follower.next()).toMatchObject(slice(1, 3));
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
      bytes: fc.constantFrom(1, 700_000),
      /** The commits that are offered after this one, counted back from it. */
      offers: fc.array(fc.nat(2), { maxLength: 3 }),
      letsReaderRun: fc.boolean(),
    });
    const property = fc.asyncProperty(fc.array(commit), async (commits) => {
      const { follower, log } = following(0, 0);
      const [committed, seen] = [[] as LogSlice[], [] as TaskChange[]];
      const read = async () => {
        for (let next; typeof (next = await follower.next()) === 'object';) {
          expect(next.firstSeq).toBe(seen.length + 1);
          seen.push(...next.changes);
        }
      };
      const reading = read();
      for (const { size, bytes, offers, letsReaderRun } of commits) {
        committed.unshift(slice(log.lastSeq + 1, (log.lastSeq += size), bytes));
        for (const age of offers) if (committed[age]) follower.offer(committed[age]);
        if (letsReaderRun) await settled();
      }
      // Hearing of the last one has to be enough.
      if (committed[0]) follower.offer(committed[0]);
      await settled();
      follower.close();
      await reading;
      expect(seen).toEqual(slice(1, log.lastSeq).changes);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
