// What the operator's API answers. The page is type-checked against this file. Times are in ISO 8601.
import type { Artifact, Message, Metadata, TaskState } from '@a2a/protocol';

export interface TaskSummary {
  key: string;
  id: string;
  contextId: string;
  agent: string;
  skill: string;
  /** Such as `caller:alice`, `anonymous` or `host`. */
  owner: string;
  state: TaskState;
  createdAt: string;
  changedAt: string;
  /** How its first message begins, unless that is large. */
  opening?: string;
}

export interface TaskList {
  tasks: TaskSummary[];
  nextPageToken: string;
}

export interface StepSummary {
  at: string;
  turn: number;
  name: string;
  /** As JSON, unless there is none or it is large. */
  result?: string;
}

export interface IncidentSummary {
  at: string;
  turn: number;
  kind: 'error' | 'retry' | 'takeover' | 'handover' | 'interruption' | 'expiry' | 'cancel';
  detail?: string;
}

/** All but the content, which may be large and is read turn by turn. */
export interface TaskTimeline extends TaskSummary {
  dialect: string;
  durable: boolean;
  /** Rises whenever the content changes. */
  seq: number;
  turn: number;
  attempt: number;
  /** The process that is running it. */
  process?: string;
  stepCount: number;
  /** The latest ones, oldest first. */
  steps: StepSummary[];
  incidents: IncidentSummary[];
}

export interface TurnContent {
  message: Message;
  artifacts: Artifact[];
  /** The question that it ended with, or its status message. */
  replies: Message[];
  endedAt?: string;
  /** The task's, given with its last turn. */
  metadata?: Metadata;
}

export interface DeliverySummary {
  id: string;
  taskId: string;
  /** Without its query, which often holds a secret. */
  url: string;
  state: 'pending' | 'delivered' | 'retrying' | 'failed';
  attempts: number;
  error: string | null;
  createdAt: string;
  nextAttemptAt?: string;
}

export interface DeliveryList {
  deliveries: DeliverySummary[];
  nextPageToken: string;
}

export interface ProcessSummary {
  id: number;
  name: string;
  role: string;
  startedAt: string;
  seenAt: string;
  running: number;
}

export interface QueueSummary {
  agent: string;
  skill: string;
  queued: number;
  running: number;
  /** The last change of the task that has been queued longest. */
  oldestAt?: string;
}

export interface Workload {
  backend?: string;
  processes: ProcessSummary[];
  queues: QueueSummary[];
}
