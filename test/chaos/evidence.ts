import type { StreamResponse, Task } from '@a2a/protocol';

export const CALLERS = ['ada', 'bob', 'cyd', 'dee'];

/** What a message asks its skill to do. */
export interface Work {
  turns: number;
  /** In each turn. */
  chunks: number;
  pauseMs: number;
}

/** What one caller will do with one task. */
export interface Plan {
  /** Other callers use the same one, for their message and context ids too. */
  number: number;
  caller: string;
  durable: boolean;
  work: Work;
  /** How it learns of the task's progress. */
  manner: 'blocking' | 'polling' | 'streaming';
  /** Drops its stream, and resumes it, after every so many events. */
  dropAfter?: number;
  cancelAfterMs?: number;
  hasWebhook: boolean;
  /** Another caller, who tries to get at the task. */
  snoop?: string;
}

export interface Dealings {
  plan: Plan;
  /** Known once the task was acknowledged. */
  id?: string;
  /** Every Task that a call returned. */
  replies: Task[];
  /** What its streams gave, in order, without the Task that opens a resumed one. */
  streamed: { seq: number; event: StreamResponse }[];
  /** Whatever went wrong that no fault excuses. */
  surprises: string[];
  /** What the snoop was told, other than that there is no such task. */
  leaks: string[];
}

/** A line of the journal that skills write, outside the database. `run` tells one execution of a step from another. */
export interface StepNote {
  task: string;
  step: string;
  run: string;
  what: 'began' | 'stored';
}

/** A notification that the webhook accepted. */
export interface Notice {
  /** The `caller/number` that its URL was registered for. */
  address: string;
  id: string;
  body: string;
}

export interface Evidence {
  dealings: Dealings[];
  /** Each caller's own listing, once everything had settled. */
  listings: Map<string, Task[]>;
  notices: Notice[];
  steps: StepNote[];
  /** Tasks whose row a trigger saw change after they had ended. */
  changedAfterEnd: string[];
  /** Errors that a process logged, and exits that no fault caused. */
  processErrors: string[];
}

export function addressOf({ caller, number }: Plan): string {
  return `${caller}/${number}`;
}

export function hasEnded(state: string | undefined): boolean {
  return /_(COMPLETED|FAILED|CANCELED|REJECTED)$/.test(state ?? '');
}
