import { Batcher } from '../../concurrency/batcher.js';
import { isOutage, wasCanceled } from './outage.js';

/** Gathers items into statements. A statement that one bad item spoils is run again for each item alone. */
export function statementBatcher<Item, Result>(
  run: (items: Item[]) => Promise<Result[]>,
  bytesOf?: (item: Item) => number,
  atOnce?: number,
): Batcher<Item, Result> {
  return new Batcher({ run, bytesOf, atOnce, blamesItem: (error) => !isOutage(error) || wasCanceled(error) });
}

/** Turns rows of values into the arrays that `unnest` takes. */
export function columnsOf(rows: unknown[][], width = rows[0].length): unknown[][] {
  return Array.from({ length: width }, (_, column) => rows.map((row) => row[column]));
}

/** Lines a statement's rows up with its items, by the position `n` that `WITH ORDINALITY` gave each. */
export function byPosition<Row extends { n: number }>(rows: Row[]): (Row | undefined)[] {
  const lined: Row[] = [];
  for (const row of rows) lined[row.n - 1] = row;
  return lined;
}
