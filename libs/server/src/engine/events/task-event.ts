import type { TaskState } from '@a2a/protocol';

/** Something that happened to a task and is committed. It holds no contents. */
export interface TaskEvent {
  /** `retry`, `takeover` and `handover` put a durable task back on its queue. */
  type: 'created' | 'answered' | 'waiting' | 'ended' | 'retry' | 'takeover' | 'handover';
  taskId: string;
  contextId: string;
  agent: string;
  skill: string;
  /** `caller:` and the caller's id, or `anonymous`, or `host`. */
  owner: string;
  /** Who sent the message, for `created` and `answered`. */
  actor?: { kind: 'identified' | 'anonymous' | 'host'; id: string };
  turn: number;
  state: TaskState;
  at: Date;
}

export type TaskEventListener = (event: TaskEvent) => unknown;
