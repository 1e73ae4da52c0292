import { Injectable } from '@nestjs/common';
import type { Hold } from '../../concurrency/hold.js';
import { Prepaid } from '../../concurrency/prepaid.js';
import { costOfJson } from '../memory/costs.js';
import { jsonInRow, lacksLog, recordOf, type ClaimedRow, type TaskRecord } from './task-record.js';
import { TaskReader } from './task.reader.js';

/** Reads what a run needs of a task that has just been claimed. A small task's content has come with the claim. */
@Injectable()
export class ClaimReader {
  constructor(private readonly reader: TaskReader) {}

  /** Undefined if the task has moved on. What the hold already has, or `credit`, is spent first. */
  async read(row: ClaimedRow, hold: Hold, credit?: number): Promise<TaskRecord | undefined> {
    const memory = new Prepaid(hold, credit ?? hold.bytes);
    const cost = [...jsonInRow(row), row.input].reduce((sum, json) => sum + costOfJson(json), 0);
    const isAtHand = row.isWhole && !lacksLog(row) && memory.tryTake(cost);
    const record = isAtHand ? recordOf(row) : await this.reader.record(row.key, memory);
    if (record?.epoch !== row.epoch) return undefined;
    const input = isAtHand ? row.input : ((await this.reader.input(record, memory)) ?? null);
    if (credit === undefined) memory.settle();
    return Object.assign(record, { claim: { input, spentMs: row.spentMs, waitedMs: row.waitedMs } });
  }
}
