import type { TaskStatus } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { Activities } from '../../concurrency/activities.js';
import type { Backlog } from '../../concurrency/batcher.js';
import { columnsOf, statementBatcher } from '../database/batching.js';
import { Database, type Statement } from '../database/database.js';
import { RowWriter, type RowResult } from '../database/row-writer.js';
import type { IncidentKind } from '../entities/incident.entity.js';
import type { Webhook } from '../entities/webhook.entity.js';
import { costOf } from '../memory/costs.js';
import { FIRST_ALLOWANCE } from '../memory/read-within.js';
import { ProcessIdentity } from '../process-identity.js';
import { append } from '../sql/append.sql.js';
import { beginTurns } from '../sql/begin-turns.sql.js';
import { claimTasks } from '../sql/claim-tasks.sql.js';
import { createTasks, createTasksWithWebhooks } from '../sql/create-tasks.sql.js';
import { endTasks } from '../sql/end-tasks.sql.js';
import { queueingForLocks } from '../sql/fragments.js';
import { releaseTasks } from '../sql/release-tasks.sql.js';
import { watchTasks } from '../sql/watch-tasks.sql.js';
import { Commits } from './commits.js';
import type { ClaimedRow, TaskHead, TaskRecord } from './task-record.js';
import type { TaskWrite } from './task-write.js';

/** A turn that is about to begin, as the task will be once it has. */
export interface NewTurn {
  record: TaskRecord;
  /** The record's message as JSON. */
  message: string;
  /** Whether a caller of this process will need the task's log. */
  watched: boolean;
  /** The one that came with the message. */
  webhook?: Webhook;
  /** For a first turn, the skill's input as it is stored. */
  input?: string;
}

/** One statement of the group commit. */
export interface CommitActivity {
  kind: 'commit';
  statement: 'create' | 'append';
  size: number;
}

export interface Release {
  incident: Extract<IncidentKind, 'retry' | 'takeover' | 'handover'>;
  detail?: string;
  delayMs?: number;
}

type Fence = Pick<TaskHead, 'key' | 'epoch'>;
type Written = { pushed: boolean; stamp?: number };

const APPEND_COLUMNS = 16;
/** Under overload one turn of the event loop brings thousands of requests, and a batch for each turn would not keep up. */
const BATCHES_AT_ONCE = 8;

/**
 * Every write to a task. Each method is one statement that is shared with other tasks, and no transaction is ever
 * left open, so a frozen process holds no locks. A write that the fence refuses changes nothing and says so.
 * After an outage error the write may or may not have been committed.
 */
@Injectable()
export class TaskWriter {
  private readonly creations = statementBatcher(
    (turns: NewTurn[]) =>
      this.activities.run({ kind: 'commit', statement: 'create', size: turns.length }, () => this.createAll(turns)),
    ({ message, input = '' }) => message.length + input.length,
    BATCHES_AT_ONCE,
  );
  private readonly appends = new RowWriter<TaskWrite, Written>({
    run: (writes) =>
      this.activities.run({ kind: 'commit', statement: 'append', size: writes.length }, () => this.appendAll(writes)),
    bytesOf: ({ size }) => size,
    atOnce: BATCHES_AT_ONCE,
  });
  private readonly answers = this.writerOf<Written>(beginTurns, { byProcess: true });
  private readonly endings = this.writerOf<Written & { seq: number }>(endTasks, { queues: true });
  private readonly claims = this.writerOf<ClaimedRow>(claimTasks, { byProcess: true });
  private readonly watches = this.writerOf(watchTasks, { byProcess: true, queues: true });
  private readonly releases = this.writerOf<TaskHead>(releaseTasks, {});

  constructor(
    private readonly database: Database,
    private readonly process: ProcessIdentity,
    private readonly commits: Commits,
    private readonly activities: Activities<CommitActivity>,
  ) {}

  /** Of the writes that every task makes. */
  get backlog(): Backlog {
    const [creations, appends] = [this.creations.backlog, this.appends.backlog];
    return { size: creations.size + appends.size, ageMs: Math.max(creations.ageMs, appends.ageMs) };
  }

  /** False if a task with this key exists. */
  create(turn: NewTurn): Promise<boolean> {
    return this.creations.add(turn);
  }

  async append(write: TaskWrite, options?: { alone: boolean }): Promise<boolean> {
    const written = await this.appends.write(write, options);
    const { task, changes, bytes, previousSeq } = write;
    if (written && changes.length > 0) {
      const { pushed, stamp } = written;
      const cost = Math.max(write.cost, costOf(bytes));
      this.commits.local.next({ task, firstSeq: previousSeq + 1, changes, stamp, cost, pushed });
    }
    return written !== undefined;
  }

  /** Rejects unless an append of nothing succeeds, which tells a slow write from a slow database. */
  async assertWritable(): Promise<void> {
    await this.appendAll([]);
  }

  /** False if the task is no longer waiting as it was in `waiting`. */
  async beginTurn(waiting: TaskHead, { record, message, watched, webhook }: NewTurn): Promise<boolean> {
    const { durable, status, digest } = record;
    const request = JSON.stringify(record.request);
    const event = [status.state, status.timestamp, JSON.stringify([{ status }])];
    const row = [
      waiting.key,
      waiting.epoch,
      durable,
      ...event,
      digest,
      request,
      message,
      JSON.stringify(webhook),
      watched,
    ];
    const written = await this.answers.write(row);
    if (!written) return false;
    this.commits.begun.next(record);
    this.announce(waiting, record.seq, status, written);
    return true;
  }

  /** A cancel ends whatever run the task has. Any other ending holds only for the epoch in `task`. */
  async end(task: TaskHead, status: TaskStatus, incident: IncidentKind): Promise<boolean> {
    const epoch = incident === 'cancel' ? null : task.epoch;
    const event = [status.state, status.timestamp, JSON.stringify(status.message), JSON.stringify([{ status }])];
    const written = await this.endings.write([task.key, epoch, ...event, incident]);
    if (written) this.announce(task, written.seq, status, written);
    return written !== undefined;
  }

  /** `size` is that of the task's content, as it was found in that epoch. */
  claim({ key, epoch, size }: Fence & { size: number }): Promise<ClaimedRow | undefined> {
    return this.claims.write([key, epoch, size <= FIRST_ALLOWANCE]);
  }

  /** Returns the task as it should be enqueued. */
  async release({ key, epoch }: Fence, { incident, detail, delayMs = 0 }: Release): Promise<TaskHead | undefined> {
    const task = await this.releases.write([key, epoch, incident, JSON.stringify(detail), delayMs]);
    if (task) this.commits.released.next({ task, incident });
    return task;
  }

  async watch(key: string): Promise<void> {
    await this.watches.write([key]);
  }

  private async createAll(turns: NewTurn[]): Promise<boolean[]> {
    const rows = turns.map(({ record: task, message, input, webhook, watched }) => [
      task.key,
      task.chosenId,
      task.agent,
      task.owner,
      task.contextId,
      task.skill,
      task.dialect,
      task.durable,
      task.state,
      task.status.timestamp,
      JSON.stringify(task.request),
      message,
      input,
      JSON.stringify(webhook),
      watched,
    ]);
    const statement = turns.some(({ webhook }) => webhook) ? createTasksWithWebhooks : createTasks;
    const created = await this.database.query<{ key: string }>(statement, [...columnsOf(rows), this.process.id]);
    // Of two items with one key, only the first was inserted.
    const keys = new Set(created.map(({ key }) => key));
    const inserted = turns.map(({ record }) => keys.delete(record.key));
    turns.forEach(({ record }, index) => inserted[index] && this.commits.begun.next(record));
    return inserted;
  }

  private appendAll(writes: TaskWrite[]): Promise<RowResult<Written>[]> {
    const rows = writes.map((write) => write.seal());
    const steps = writes.flatMap((write, index) =>
      write.steps.map(({ key, name, outcome }) => [index + 1, key, JSON.stringify(name), outcome]),
    );
    const values = [...columnsOf(rows, APPEND_COLUMNS), ...columnsOf(steps, 4), this.process.id];
    return this.database.query(append, values);
  }

  /** For a statement that takes one array per column, and then this process's id if it is `byProcess`. */
  private writerOf<Row extends object>(
    statement: Statement,
    { byProcess = false, queues = false },
  ): RowWriter<unknown[], Row> {
    const runOf =
      (chosen: Statement) =>
      (rows: unknown[][]): Promise<RowResult<Row>[]> =>
        this.database.query(chosen, byProcess ? [...columnsOf(rows), this.process.id] : columnsOf(rows));
    return new RowWriter({
      run: runOf(statement),
      runQueueing: queues ? runOf(queueingForLocks(statement)) : undefined,
      bytesOf: (row) => row.reduce((bytes: number, value) => bytes + (typeof value === 'string' ? value.length : 0), 0),
    });
  }

  private announce(task: TaskHead, seq: number, status: TaskStatus, { pushed }: Written): void {
    this.commits.local.next({ task, firstSeq: seq, changes: [{ status }], cost: 0, pushed });
  }
}
