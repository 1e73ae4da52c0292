import type { TaskChange } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { columnsOf, statementBatcher } from '../database/batching.js';
import { Database } from '../database/database.js';
import { readLog } from '../sql/read-log.sql.js';
import type { LogSlice } from './commits.js';

/** It has no changes although `taskSeq` is past its start when those events are no longer kept. */
export interface LogPage extends LogSlice {
  /** The number of the task's last event. */
  taskSeq: number;
}

type Position = [key: string, after: number];
type LogRow = { n: number; seq: number; firstSeq: number | null; lastSeq: number; changes: string };

@Injectable()
export class LogReader {
  private readonly pages = statementBatcher((positions: Position[]) => this.readAll(positions));

  constructor(private readonly database: Database) {}

  /** The events that directly follow event `after`, or undefined if the task is gone. Readers must not modify them. */
  page(key: string, after: number): Promise<LogPage | undefined> {
    return this.pages.add([key, after]);
  }

  /** Readers at the same position share one page. */
  private async readAll(positions: Position[]): Promise<(LogPage | undefined)[]> {
    const distinct = [...new Map(positions.map((position) => [position.join(), position])).values()];
    const pages = new Map<string, LogPage>();
    for (const row of await this.database.query<LogRow>(readLog, columnsOf(distinct))) {
      const position = distinct[row.n - 1];
      const page = pages.get(position.join()) ?? { taskSeq: row.seq, firstSeq: position[1] + 1, changes: [], bytes: 0 };
      pages.set(position.join(), page);
      const next = page.firstSeq + page.changes.length;
      if (row.firstSeq === null || row.firstSeq > next) continue;
      for (const change of (JSON.parse(row.changes) as TaskChange[]).slice(next - row.firstSeq)) {
        page.changes.push(change);
      }
      page.bytes += row.changes.length;
    }
    return positions.map((position) => pages.get(position.join()));
  }
}
