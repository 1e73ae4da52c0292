import type { TaskChange } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { Subject } from 'rxjs';
import type { TaskHead } from './task-record.js';

/** Consecutive events of one task. */
export interface LogSlice {
  firstSeq: number;
  changes: TaskChange[];
  bytes: number;
}

export interface Commit extends LogSlice {
  /** As it was before this commit. */
  task: TaskHead;
  /** Whether the task has webhooks. */
  pushed: boolean;
}

/** News of tasks, given only once it is committed. */
@Injectable()
export class Commits {
  /** What this process has committed. */
  readonly local = new Subject<Commit>();
  /** Keys of tasks that changed in a way that has to be read from the store. */
  readonly elsewhere = new Subject<string>();
  /** Fires when news from elsewhere may have been missed. */
  readonly missed = new Subject<void>();
}
