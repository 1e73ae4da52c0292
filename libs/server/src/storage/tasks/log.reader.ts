import type { TaskChange } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { Tally, type Memory } from '../../concurrency/tally.js';
import { byPosition, columnsOf, statementBatcher } from '../database/batching.js';
import { Database } from '../database/database.js';
import { costInFold } from '../memory/costs.js';
import { batchedReads, readWithin, type Sized } from '../memory/read-within.js';
import { readLog, readStamps } from '../sql/read-log.sql.js';
import type { LogSlice } from './commits.js';

/** It has no changes although `taskSeq` is past its start when those events are no longer kept. */
export interface LogPage extends LogSlice {
  /** The number of the task's last event. */
  taskSeq: number;
  isActive: boolean;
  /** The stamp of the event before its first, if that is still known. */
  stampBefore?: number;
}

type Position = [key: string, after: number];
type Stamped = { n: number; stamp: number | null };

interface LogRow extends Stamped {
  seq: number;
  isActive: boolean;
  stampBefore: number | null;
  firstSeq: number | null;
  size: number;
  changes: string | null;
}

/** Readers at the same position share one, and parse it once. */
interface StoredPage extends Sized {
  rows: LogRow[];
  parsed?: LogPage;
}

@Injectable()
export class LogReader {
  private readonly pages = batchedReads((positions: Position[], allowance) => this.readAll(positions, allowance));
  private readonly stamps = statementBatcher(async (positions: Position[]) =>
    byPosition(await this.database.query<Stamped>(readStamps, columnsOf(positions))),
  );

  constructor(private readonly database: Database) {}

  /** The events that directly follow event `after`, or undefined if the task is gone. Readers must not modify them. */
  async page(key: string, after: number, hold: Memory): Promise<LogPage | undefined> {
    const stored = await readWithin(
      hold,
      (allowance) => this.pages([key, after], allowance),
      ({ rows }) => rows.map(({ changes }) => changes),
    );
    return stored && (stored.parsed ??= pageOf(stored, after));
  }

  async stampOf(key: string, seq: number): Promise<number | undefined> {
    return (await this.stamps.add([key, seq]))?.stamp ?? undefined;
  }

  /**
   * Gives events `after` up to `last` to a fold, a page at a time, and adds what that keeps of them to the hold. False
   * if they are no longer kept.
   */
  async replay(
    key: string,
    after: number,
    last: number,
    hold: Memory,
    fold: (changes: TaskChange[]) => void,
  ): Promise<boolean> {
    for (let reached = after; reached < last;) {
      const taken = new Tally(hold);
      const changes = (await this.page(key, reached, taken))?.changes.slice(0, last - reached);
      if (!changes?.length) return false;
      fold(changes);
      reached += changes.length;
      const kept = changes.reduce((cost, change) => cost + costInFold(change), 0);
      taken.give(Math.max(taken.bytes - kept, 0));
    }
    return true;
  }

  private async readAll(positions: Position[], allowance: number): Promise<(StoredPage | undefined)[]> {
    const distinct = [...new Map(positions.map((position) => [position.join(), position])).values()];
    const pages = new Map<string, StoredPage>();
    for (const row of await this.database.query<LogRow>(readLog, [...columnsOf(distinct), allowance])) {
      const name = distinct[row.n - 1].join();
      if (!pages.has(name)) pages.set(name, { size: row.size, isWhole: row.size <= allowance, rows: [] });
      pages.get(name)!.rows.push(row);
    }
    return positions.map((position) => pages.get(position.join()));
  }
}

function pageOf({ rows }: StoredPage, after: number): LogPage {
  const [{ seq: taskSeq, isActive }] = rows;
  const stampBefore = rows[0].stampBefore ?? undefined;
  const page: LogPage = { taskSeq, isActive, stampBefore, firstSeq: after + 1, changes: [], stamp: stampBefore };
  for (const { firstSeq, changes, stamp } of rows) {
    const next = page.firstSeq + page.changes.length;
    if (firstSeq === null || firstSeq > next) break;
    for (const change of (JSON.parse(changes!) as TaskChange[]).slice(next - firstSeq)) page.changes.push(change);
    page.stamp = stamp!;
  }
  return page;
}
