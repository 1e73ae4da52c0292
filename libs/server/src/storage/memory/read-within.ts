import type { Memory } from '../../concurrency/tally.js';
import { statementBatcher } from '../database/batching.js';
import { costOf, costOfJson } from './costs.js';

/** What is read without asking for memory first. */
export const FIRST_ALLOWANCE = 64 * 1024;

/** What a statement found. It leaves out content that comes to more than it was allowed. */
export interface Sized {
  size: number;
  isWhole: boolean;
}

/**
 * Reads content whose size only the database knows, and adds its cost to the hold. A small one takes one statement. A
 * larger one is read again once there is memory for it, and nothing of it is kept meanwhile.
 */
export async function readWithin<Found extends Sized>(
  hold: Memory,
  read: (allowance: number) => Promise<Found | undefined>,
  jsonIn: (found: Found) => (string | null)[],
): Promise<Found | undefined> {
  let [allowance, held] = [FIRST_ALLOWANCE, 0];
  /** What was found, or else the bytes that are lacking for it. */
  const attempt = async (): Promise<Found | undefined | number> => {
    const found = await read(allowance);
    if (!found) return undefined;
    // A task that is running may have grown by the next read.
    allowance = Math.ceil(found.size * 1.25) + FIRST_ALLOWANCE;
    if (!found.isWhole) return Math.max(costOf(found.size) - held, 0);
    const lacking = jsonIn(found).reduce((cost, json) => cost + costOfJson(json), 0) - held;
    return lacking <= 0 || hold.tryTake(lacking) ? found : lacking;
  };
  try {
    for (;;) {
      const outcome = await attempt();
      if (typeof outcome !== 'number') return outcome;
      await hold.take(outcome);
      held += outcome;
    }
  } catch (error) {
    hold.give(held);
    throw error;
  }
}

export type SizedRead<Item, Found> = (item: Item, allowance: number) => Promise<Found | undefined>;

/** Gathers the reads of `readWithin` into statements. A large one goes by itself. */
export function batchedReads<Item, Found>(
  read: (items: Item[], allowance: number) => Promise<(Found | undefined)[]>,
): SizedRead<Item, Found> {
  const batcher = statementBatcher(
    (reads: [Item, number][]) =>
      read(
        reads.map(([item]) => item),
        Math.max(...reads.map(([, allowance]) => allowance)),
      ),
    ([, allowance]) => (allowance > FIRST_ALLOWANCE ? allowance : 0),
  );
  return (item, allowance) => batcher.add([item, allowance]);
}
