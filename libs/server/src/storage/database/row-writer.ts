import { A2aError } from '@a2a/protocol';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Backlog, Batcher } from '../../concurrency/batcher.js';
import { statementBatcher } from './batching.js';
import { isLockTimeout } from './outage.js';

/** A row of a statement that `writeUnlocked` made. */
export type RowResult<Row> = (Row & { n: number; locked: null }) | { locked: number };

type Run<Item, Row> = (items: Item[]) => Promise<RowResult<Row>[]>;

export interface RowWrites<Item, Row> {
  run: Run<Item, Row>;
  /** The same with `queueingForLocks`, for writes to a running task. Its own commits leave its row hardly ever free. */
  runQueueing?: Run<Item, Row>;
  bytesOf?: (item: Item) => number;
  atOnce?: number;
}

const LOCKED = Symbol('locked');
const PATIENCE_MS = 5000;
const LONGEST_PAUSE_MS = 250;

type Outcome<Row> = Row | typeof LOCKED | undefined;

/** Gathers writes to existing rows into shared statements. One whose row is locked waits apart from the others. */
export class RowWriter<Item, Row extends object = object> {
  private readonly batcher: Batcher<Item, Outcome<Row>>;
  private readonly queueing?: Batcher<Item, Outcome<Row>>;

  constructor({ run, runQueueing, bytesOf, atOnce }: RowWrites<Item, Row>) {
    this.batcher = batcherOf(run, bytesOf, atOnce);
    this.queueing = runQueueing && batcherOf(runQueueing, bytesOf);
  }

  get backlog(): Backlog {
    return this.batcher.backlog;
  }

  /** Undefined if the row is gone, or does not meet the statement's condition. */
  async write(item: Item, { alone = false } = {}): Promise<Row | undefined> {
    const attempt = (): Promise<Outcome<Row>> => (alone ? this.batcher.addAlone(item) : this.batcher.add(item));
    let outcome = await attempt();
    if (outcome !== LOCKED) return outcome;
    const lockedAt = performance.now();
    if (this.queueing) outcome = await this.queueing.add(item).catch(asLocked);
    while (outcome === LOCKED) {
      const waitedMs = performance.now() - lockedAt;
      if (waitedMs > PATIENCE_MS) throw A2aError.unavailable('The task is locked in the database. Try again shortly');
      // Most locks are those of another commit, and are gone at once.
      await sleep(Math.min(waitedMs / 10, LONGEST_PAUSE_MS));
      outcome = await attempt();
    }
    return outcome;
  }
}

function batcherOf<Item, Row>(
  run: Run<Item, Row>,
  bytesOf?: (item: Item) => number,
  atOnce?: number,
): Batcher<Item, Outcome<Row>> {
  return statementBatcher(
    async (items) => {
      const outcomes: Outcome<Row>[] = [];
      for (const row of await run(items)) {
        if (row.locked === null) outcomes[row.n - 1] = row;
        else outcomes[row.locked - 1] = LOCKED;
      }
      return outcomes;
    },
    bytesOf,
    atOnce,
  );
}

function asLocked(error: Error): typeof LOCKED {
  if (!isLockTimeout(error.cause)) throw error;
  return LOCKED;
}
