import { isActive, type TaskChange, type TaskState } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { Subject } from 'rxjs';
import type { TaskHead, TaskRecord } from './task-record.js';

/** Consecutive events of one task. */
export interface LogSlice {
  firstSeq: number;
  changes: TaskChange[];
  /**
   * When the last of them was committed, by the database's clock. A database that has lost commits gives their numbers
   * again, and never their stamps.
   */
  stamp?: number;
}

export interface Commit extends LogSlice {
  /** As it was before this commit. */
  task: TaskHead;
  /** The memory that its events take. */
  cost: number;
  /** Whether the task has webhooks. */
  pushed: boolean;
}

/** The state in which a commit leaves its task, if that is no longer an active one. */
export function endOfTurnIn({ changes }: LogSlice): TaskState | undefined {
  const last = changes.at(-1)!;
  return 'status' in last && !isActive(last.status.state) ? last.status.state : undefined;
}

/** News of tasks, given only once it is committed. */
@Injectable()
export class Commits {
  /** What this process has committed. */
  readonly local = new Subject<Commit>();
  /** Turns that this process has begun. */
  readonly begun = new Subject<TaskRecord>();
  /** Durable tasks that this process has put back on their queues. */
  readonly released = new Subject<{ task: TaskHead; incident: 'retry' | 'takeover' | 'handover' }>();
  /** Keys of tasks that changed in a way that has to be read from the store. */
  readonly elsewhere = new Subject<string>();
  /** Fires when news from elsewhere may have been missed, or the database may have lost commits. */
  readonly missed = new Subject<void>();
}
