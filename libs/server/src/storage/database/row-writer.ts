import { A2aError } from '@a2a/protocol';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Batcher } from '../../concurrency/batcher.js';
import { statementBatcher } from './batching.js';

/** A row of a statement that `writeUnlocked` made. */
export type RowResult<Row> = (Row & { n: number; locked: null }) | { locked: number };

const LOCKED = Symbol('locked');
const PATIENCE_MS = 5000;
const LONGEST_PAUSE_MS = 250;

/** Gathers writes to existing rows into shared statements. One whose row is locked waits by itself, and holds nothing. */
export class RowWriter<Item, Row extends object = object> {
  private readonly batcher: Batcher<Item, Row | typeof LOCKED | undefined>;

  constructor(run: (items: Item[]) => Promise<RowResult<Row>[]>, bytesOf?: (item: Item) => number) {
    this.batcher = statementBatcher(async (items) => {
      const results: (Row | typeof LOCKED | undefined)[] = [];
      for (const row of await run(items)) {
        if (row.locked === null) results[row.n - 1] = row;
        else results[row.locked - 1] = LOCKED;
      }
      return results;
    }, bytesOf);
  }

  /** Undefined if the row is gone, or does not meet the statement's condition. */
  async write(item: Item, { alone = false } = {}): Promise<Row | undefined> {
    for (let lockedAt; ;) {
      const result = await (alone ? this.batcher.addAlone(item) : this.batcher.add(item));
      if (result !== LOCKED) return result;
      const waitedMs = performance.now() - (lockedAt ??= performance.now());
      if (waitedMs > PATIENCE_MS) throw A2aError.unavailable('The task is locked in the database. Try again shortly');
      // Most locks are those of another commit, and are gone at once.
      await sleep(Math.min(waitedMs / 10, LONGEST_PAUSE_MS));
    }
  }
}
