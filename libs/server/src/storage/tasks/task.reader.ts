import { A2aError, type ArtifactFold } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { Memory } from '../../concurrency/tally.js';
import { byPosition, columnsOf, statementBatcher } from '../database/batching.js';
import { Database, type Statement } from '../database/database.js';
import type { StepEntity } from '../entities/step.entity.js';
import { batchedReads, readWithin, type Sized, type SizedRead } from '../memory/read-within.js';
import { readSteps } from '../sql/read-steps.sql.js';
import { readHeads, readHeadsByChosenId, readInputs, readRecords, readSmallRequests } from '../sql/read-tasks.sql.js';
import { LogReader } from './log.reader.js';
import {
  addToFold,
  foldOf,
  jsonInRow,
  lacksLog,
  parsed,
  recordOf,
  type TaskHead,
  type TaskRecord,
  type TaskRow,
  type TurnRequest,
} from './task-record.js';

export type StoredStep = Pick<StepEntity, 'turn' | 'outcome'>;

/**
 * Reads by key, gathered into shared statements. It does not ask whose a task is. Content is read only once there is
 * memory for it, and stays on the hold that was given.
 */
@Injectable()
export class TaskReader {
  private readonly heads = statementBatcher((keys: string[]) => this.byKey<TaskHead>(readHeads, keys));
  private readonly records = this.recordReads(true);
  private readonly recordsWithoutArtifacts = this.recordReads(false);
  private readonly requests = statementBatcher((keys: string[]) =>
    this.byKey<TaskHead & { request: string | null }>(readSmallRequests, keys),
  );
  private readonly inputs = batchedReads((keys: string[], allowance) =>
    this.byKey<Pick<TaskRow, 'key' | 'input'> & Sized>(readInputs, keys, allowance),
  );
  private readonly steps = batchedReads(async (rows: string[][], allowance) =>
    byPosition(
      await this.database.query<StoredStep & Sized & { n: number }>(readSteps, [...columnsOf(rows), allowance]),
    ),
  );

  constructor(
    private readonly database: Database,
    private readonly log: LogReader,
  ) {}

  head(key: string): Promise<TaskHead | undefined> {
    return this.heads.add(key);
  }

  async record(key: string, hold: Memory, { includeArtifacts = true } = {}): Promise<TaskRecord | undefined> {
    const records = includeArtifacts ? this.records : this.recordsWithoutArtifacts;
    const row = await readWithin<TaskRow & Sized>(hold, (allowance) => records(key, allowance), jsonInRow);
    if (!row) return undefined;
    return recordOf(row, includeArtifacts && lacksLog(row) ? await this.foldFromLog(row, hold) : foldOf(row));
  }

  /** A task with the headers of its current turn's trace, unless those came with a great deal of metadata. */
  async traced(key: string): Promise<(TaskHead & Pick<TurnRequest, 'trace'>) | undefined> {
    const row = await this.requests.add(key);
    return row && { ...row, trace: parsed<TurnRequest>(row.request)?.trace };
  }

  /** Two at most, which is enough to tell that an id is ambiguous. */
  headsByChosenId(agent: string, chosenId: string): Promise<TaskHead[]> {
    return this.database.query(readHeadsByChosenId, [chosenId, agent]);
  }

  step(taskKey: string, key: string, hold: Memory): Promise<StoredStep | undefined> {
    return readWithin(
      hold,
      (allowance) => this.steps([taskKey, key], allowance),
      ({ outcome }) => [outcome],
    );
  }

  async input({ key, claim }: TaskRecord, hold: Memory): Promise<string | undefined> {
    const found =
      claim ??
      (await readWithin(
        hold,
        (allowance) => this.inputs(key, allowance),
        ({ input }) => [input],
      ));
    return found?.input ?? undefined;
  }

  private async foldFromLog(row: TaskRow, hold: Memory): Promise<ArtifactFold> {
    const fold = foldOf(row);
    if (await this.log.replay(row.key, row.foldedSeq, row.seq, hold, (changes) => addToFold(fold, changes)))
      return fold;
    throw A2aError.unavailable('The task changed while it was being read. Try again');
  }

  private recordReads(withArtifacts: boolean): SizedRead<string, TaskRow & Sized> {
    return batchedReads((keys: string[], allowance) =>
      this.byKey<TaskRow & Sized>(readRecords, keys, allowance, withArtifacts),
    );
  }

  private async byKey<Row extends { key: string }>(
    statement: Statement,
    keys: string[],
    ...values: unknown[]
  ): Promise<(Row | undefined)[]> {
    const rows = new Map((await this.database.query<Row>(statement, [keys, ...values])).map((row) => [row.key, row]));
    return keys.map((key) => rows.get(key));
  }
}
