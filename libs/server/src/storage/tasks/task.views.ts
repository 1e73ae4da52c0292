import {
  isActive,
  TaskFold,
  TaskState,
  withHistoryLength,
  type Message,
  type Task,
  type TaskChange,
} from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { Memory } from '../../concurrency/tally.js';
import { LogReader } from './log.reader.js';
import { addressed, idOf, type TaskRecord } from './task-record.js';
import { TurnReader, type EarlierTurn } from './turn.reader.js';

export interface ViewOptions {
  historyLength?: number;
  includeArtifacts?: boolean;
}

/** Puts a stored task together as the protocol's Task, reading only the turns that the view needs. */
@Injectable()
export class TaskViews {
  constructor(
    private readonly turns: TurnReader,
    private readonly log: LogReader,
  ) {}

  async current(
    record: TaskRecord,
    hold: Memory,
    { historyLength, includeArtifacts = true }: ViewOptions = {},
  ): Promise<Task> {
    // Every turn has at least one message.
    const messagesFrom = historyLength === undefined ? 1 : Math.max(1, record.turn + 1 - historyLength);
    const earlier = record.turn > 1 ? await this.turns.earlier(record, messagesFrom, includeArtifacts, hold) : [];
    const { message, reply, status, metadata } = record;
    const current = { message, reply, artifacts: includeArtifacts ? record.artifacts : [] };
    const fold = foldTurns(record, [...earlier, current]).apply({ status, metadata });
    return withHistoryLength(fold.task, historyLength);
  }

  /** The task as it was at an earlier event, or undefined if the log no longer goes back to it. */
  async asOf(record: TaskRecord, seq: number, hold: Memory): Promise<Task | undefined> {
    const earlier = await this.turns.earlier(record, 1, true, hold);
    const turns = [...earlier, { firstSeq: record.turnSeq, message: record.message, artifacts: [] }].filter(
      ({ firstSeq }) => firstSeq <= seq,
    );
    const { firstSeq, message } = turns.pop() ?? {};
    if (!message) return undefined;
    const fold = foldTurns(record, [...turns, { message, artifacts: [] }]);
    // The first event is the task's creation, which is not in the log.
    const apply = (changes: TaskChange[]): void => changes.forEach((change) => fold.apply(change));
    return (await this.log.replay(record.key, Math.max(firstSeq! - 1, 1), seq, hold, apply)) ? fold.task : undefined;
  }
}

function foldTurns(record: TaskRecord, turns: Omit<EarlierTurn, 'firstSeq' | 'endedAt'>[]): TaskFold {
  const [id, { contextId }] = [idOf(record), record];
  const history: Message[] = [];
  for (const { message, reply } of turns) {
    if (message) history.push(addressed(message, record));
    if (reply) history.push(reply);
  }
  const state = record.durable ? TaskState.Submitted : TaskState.Working;
  const fold = new TaskFold({ id, contextId, status: { state }, history });
  for (const turn of turns) for (const change of turn.artifacts) fold.apply(change);
  return fold;
}

/** The Message that a skill gave in place of a task. It is the only status message that names no task. */
export function directReplyOf({ status }: Pick<Task, 'status'>): Message | undefined {
  return !isActive(status.state) && status.message?.taskId === undefined ? status.message : undefined;
}
