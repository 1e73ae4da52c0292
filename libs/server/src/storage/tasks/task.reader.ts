import type { ArtifactChange, Message } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { byPosition, columnsOf, statementBatcher } from '../database/batching.js';
import { Database, type Statement } from '../database/database.js';
import type { StepEntity } from '../entities/step.entity.js';
import type { TurnEntity } from '../entities/turn.entity.js';
import { readSteps } from '../sql/read-steps.sql.js';
import { readHeads, readHeadsByChosenId, readInputs, readRecords, readRequests } from '../sql/read-tasks.sql.js';
import { findTurnByDigest, readFirstTurn, readTurns } from '../sql/read-turns.sql.js';
import { parsed, recordOf, type TaskHead, type TaskRecord, type TaskRow, type TurnRequest } from './task-record.js';

export interface EarlierTurn {
  firstSeq: number;
  message?: Message;
  reply?: Message;
  artifacts: ArtifactChange[];
}

export type StoredStep = Pick<StepEntity, 'turn' | 'outcome'>;

/** Reads by key, gathered into shared statements. It does not ask whose a task is. */
@Injectable()
export class TaskReader {
  private readonly heads = statementBatcher((keys: string[]) => this.byKey<TaskHead>(readHeads, keys));
  private readonly records = statementBatcher((keys: string[]) => this.byKey<TaskRow>(readRecords, keys));
  private readonly requests = statementBatcher((keys: string[]) =>
    this.byKey<TaskHead & { request: string }>(readRequests, keys),
  );
  private readonly inputs = statementBatcher((keys: string[]) =>
    this.byKey<Pick<TaskRow, 'key' | 'input'>>(readInputs, keys),
  );
  private readonly steps = statementBatcher(async (rows: string[][]) =>
    byPosition(await this.database.query<StoredStep & { n: number }>(readSteps, columnsOf(rows))),
  );

  constructor(private readonly database: Database) {}

  head(key: string): Promise<TaskHead | undefined> {
    return this.heads.add(key);
  }

  async record(key: string): Promise<TaskRecord | undefined> {
    const row = await this.records.add(key);
    return row && recordOf(row);
  }

  /** A task with what came with its current turn's message, and none of its content. */
  async request(key: string): Promise<(TaskHead & Pick<TaskRecord, 'request'>) | undefined> {
    const row = await this.requests.add(key);
    return row && { ...row, request: JSON.parse(row.request) as TurnRequest };
  }

  /** Two at most, which is enough to tell that an id is ambiguous. */
  headsByChosenId(agent: string, chosenId: string): Promise<TaskHead[]> {
    return this.database.query(readHeadsByChosenId, [chosenId, agent]);
  }

  step(taskKey: string, key: string): Promise<StoredStep | undefined> {
    return this.steps.add([taskKey, key]);
  }

  /** The turns before a task's current one. Those before `messagesFrom` come without their messages. */
  async earlierTurns({ key, turn }: TaskHead, messagesFrom: number, withArtifacts: boolean): Promise<EarlierTurn[]> {
    if (turn === 1 || (messagesFrom >= turn && !withArtifacts)) return [];
    const rows = await this.database.query<TurnEntity>(readTurns, [key, messagesFrom, turn, withArtifacts]);
    return rows.map(({ firstSeq, message, reply, artifacts }) => ({
      firstSeq,
      message: parsed(message),
      reply: parsed(reply),
      artifacts: parsed(artifacts) ?? [],
    }));
  }

  async input({ key, claim }: TaskRecord): Promise<string | undefined> {
    return (claim ?? (await this.inputs.add(key)))?.input ?? undefined;
  }

  async firstTurn(task: TaskRecord): Promise<Pick<TaskRecord, 'request' | 'message'>> {
    if (task.turn === 1) return task;
    const [row] = await this.database.query<TurnEntity>(readFirstTurn, [task.key]);
    return { request: JSON.parse(row.request) as TurnRequest, message: JSON.parse(row.message) as Message };
  }

  /** Whether a message with this digest has begun one of the task's turns. */
  async hasTakenAnswer(task: TaskRecord, digest: string): Promise<boolean> {
    if (task.digest === digest) return true;
    return task.turn > 2 && (await this.database.query(findTurnByDigest, [task.key, digest])).length > 0;
  }

  private async byKey<Row extends { key: string }>(statement: Statement, keys: string[]): Promise<(Row | undefined)[]> {
    const rows = new Map((await this.database.query<Row>(statement, [keys])).map((row) => [row.key, row]));
    return keys.map((key) => rows.get(key));
  }
}
