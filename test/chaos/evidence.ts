import type { StreamResponse, Task } from '@a2a/protocol';

export const CALLERS = ['ada', 'bob', 'cyd', 'dee'];

export const MIB = 2 ** 20;
/** Each process lives as in a container of this size. */
export const CONTAINER = { bytes: 1024 * MIB, heapMib: 512 };
/** The agent's `limits.stallMs`. */
export const STALL_MS = 2000;

export const [NOT_FOUND, NOT_CANCELABLE, NOT_NOW] = [-32001, -32002, -32004];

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
  /** About how large its first message is, and so the output of its first turn. */
  bulkBytes?: number;
  /** How many responses it stops reading in the middle. */
  stalls?: number;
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
  /** What its streams gave, in order. The Task that opens a resumed one is there only once the task has lost events. */
  streamed: { seq: number; event: StreamResponse; isResumption?: boolean }[];
  /** Errors that ended a call or a stream for good. Only a failover can excuse one. */
  refusals: Refusal[];
  /** Whatever went wrong that no fault excuses. */
  surprises: string[];
  /** What the snoop was told, other than that there is no such task. */
  leaks: string[];
  hardships: Hardships;
  /** If a failover set the task back, how it went when the caller came back to finish it. */
  sequel?: Dealings;
}

export interface Refusal {
  /** A method, or `stream`. */
  what: string;
  code: number;
  message: string;
}

export interface Hardships {
  /** Answers of HTTP 503. */
  busy: number;
  stalls: number;
  /** Stalls after which the response broke off. */
  cutOffs: number;
}

export interface TaskRow {
  state: string;
  seq: number;
  turn: number;
}

/** A task of which the old primary had events that the standby had not received. */
export interface Loss {
  had: TaskRow;
  /** Undefined if the whole task was lost. */
  kept?: TaskRow;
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
  /** The most resident memory of each process, in bytes. */
  peaks: number[];
  /** By the ids of tasks. */
  losses: Map<string, Loss[]>;
  /** The executions of steps whose results a failover lost. */
  lostRuns: Set<string>;
}

export function addressOf({ caller, number }: Plan): string {
  return `${caller}/${number}`;
}

export function hasEnded(state: string | undefined): boolean {
  return /_(COMPLETED|FAILED|CANCELED|REJECTED)$/.test(state ?? '');
}
