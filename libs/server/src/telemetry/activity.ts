import type { Operation, ProtocolVersion } from '@a2a/protocol';
import type { TaskHead, TaskRecord } from '../storage/tasks/task-record.js';

/** Until the reply is ready, or the stream has opened. */
export interface RequestActivity {
  kind: 'request';
  operation: Operation;
  version: ProtocolVersion;
  native?: { request: { headers?: unknown } };
  /** Empty until it is known. */
  agent: string;
}

/** One run of one turn. */
export interface TurnActivity {
  kind: 'turn';
  /** Its outcome is the state that it ended the turn in, `retry`, or the reason why it was stopped. */
  run: { task: TaskRecord; outcome?: string };
}

export interface StepActivity {
  kind: 'step';
  task: TaskHead;
  name: string;
}

/** One statement of the group commit. */
export interface CommitActivity {
  kind: 'commit';
  statement: 'create' | 'append';
  size: number;
}

/** One attempt at one notification. It rejects unless the receiver took it. */
export interface NotificationActivity {
  kind: 'notification';
  taskKey: string;
  url: URL;
  /** Since when, in epoch milliseconds, the receiver has been owed the status that this carries. */
  owedSince?: number;
}

export type Activity = RequestActivity | TurnActivity | StepActivity | CommitActivity | NotificationActivity;

/** It calls `work` once and passes its outcome on. For a turn, it does so before it awaits anything. */
export type Observer = <T>(activity: Activity, work: () => Promise<T>) => Promise<T>;
