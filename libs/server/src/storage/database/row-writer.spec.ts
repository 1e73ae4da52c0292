import { A2aError } from '@a2a/protocol';
import { afterEach, describe, expect, it, vi } from 'vitest';
import pg from 'pg';
import { RowWriter, type RowResult } from './row-writer.js';

interface Row {
  key: string;
}

/** Answers as a statement of `writeUnlocked` does: in any order, and with nothing for a row that is gone. */
function statement(locked = new Set<string>()) {
  return vi.fn(async (keys: string[]): Promise<RowResult<Row>[]> => {
    const rows = keys.map((key, index) =>
      locked.has(key) ? { locked: index + 1 } : { key, n: index + 1, locked: null },
    );
    return rows.filter((_row, index) => keys[index] !== 'gone').reverse();
  });
}

const outage = (code: string) =>
  A2aError.unavailable('Away', Object.assign(new pg.DatabaseError('', 0, 'error'), { code }));

afterEach(() => void vi.restoreAllMocks());

describe('a row writer', () => {
  it('shares one statement among writes, and gives each its own row or none', async () => {
    const run = statement();
    const writer = new RowWriter({ run });
    const rows = await Promise.all(['a', 'gone', 'b'].map((key) => writer.write(key)));
    expect(rows.map((row) => row?.key)).toEqual(['a', undefined, 'b']);
    expect(run).toHaveBeenCalledTimes(1);
  });

  it('keeps a write out of the shared statement if asked', async () => {
    const run = statement();
    const writer = new RowWriter({ run });
    await Promise.all([writer.write('a'), writer.write('slow', { alone: true }), writer.write('b')]);
    expect(run.mock.calls.flat()).toEqual([['slow'], ['a', 'b']]);
  });

  it('repeats only the write whose row is locked, and the others do not wait for it', async () => {
    const locked = new Set(['a']);
    const run = statement(locked);
    const writer = new RowWriter({ run });
    const waiting = writer.write('a');
    expect(await writer.write('b')).toMatchObject({ key: 'b' });
    locked.clear();
    expect(await waiting).toMatchObject({ key: 'a' });
    expect(run.mock.calls.flat()).toEqual([['a', 'b'], ['a']]);
  });

  it('queues for a row that is never free', async () => {
    const runQueueing = statement();
    const writer = new RowWriter({ run: statement(new Set(['a'])), runQueueing });
    expect(await Promise.all([writer.write('a'), writer.write('b')])).toMatchObject([{ key: 'a' }, { key: 'b' }]);
    expect(runQueueing.mock.calls.flat()).toEqual([['a']]);
  });

  it('queues only once, and goes on trying if that times out', async () => {
    const run = statement()
      .mockResolvedValueOnce([{ locked: 1 }])
      .mockResolvedValueOnce([{ locked: 1 }]);
    const runQueueing = statement().mockRejectedValue(outage('55P03'));
    expect(await new RowWriter({ run, runQueueing }).write('a')).toMatchObject({ key: 'a' });
    expect([run.mock.calls.length, runQueueing.mock.calls.length]).toEqual([3, 1]);
  });

  it('does not take an outage for a lock', async () => {
    const runQueueing = statement().mockRejectedValue(outage('57P01'));
    await expect(new RowWriter({ run: statement(new Set(['a'])), runQueueing }).write('a')).rejects.toThrow('Away');
  });

  it('gives up on a row that stays locked for more than 5 s', async () => {
    const times = [0, 5000, 5001];
    let now = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => now);
    const writer = new RowWriter<string>({ run: async () => ((now = times.shift()!), [{ locked: 1 }]) });
    await expect(writer.write('a')).rejects.toMatchObject({ reason: 'UNAVAILABLE' });
    expect(times).toEqual([]);
  });
});
