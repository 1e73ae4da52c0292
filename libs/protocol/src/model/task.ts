import type { Message, Metadata, Part } from './message.js';

export const TaskState = {
  Submitted: 'TASK_STATE_SUBMITTED',
  Working: 'TASK_STATE_WORKING',
  Completed: 'TASK_STATE_COMPLETED',
  Failed: 'TASK_STATE_FAILED',
  Canceled: 'TASK_STATE_CANCELED',
  InputRequired: 'TASK_STATE_INPUT_REQUIRED',
  Rejected: 'TASK_STATE_REJECTED',
  AuthRequired: 'TASK_STATE_AUTH_REQUIRED',
} as const;

export type TaskState = (typeof TaskState)[keyof typeof TaskState];

/** The agent has the next move. */
export function isActive(state: TaskState): boolean {
  return state === TaskState.Submitted || state === TaskState.Working;
}

/** The caller has the next move. */
export function isWaiting(state: TaskState): boolean {
  return state === TaskState.InputRequired || state === TaskState.AuthRequired;
}

export function isTerminal(state: TaskState): boolean {
  return !isActive(state) && !isWaiting(state);
}

/** A state as people say it, such as `input-required`. */
export function stateName(state: TaskState): string {
  return state.slice('TASK_STATE_'.length).toLowerCase().replace('_', '-');
}

export interface TaskStatus {
  state: TaskState;
  message?: Message;
  timestamp?: string;
}

export interface Artifact {
  artifactId: string;
  name?: string;
  description?: string;
  parts: Part[];
  metadata?: Metadata;
  extensions?: string[];
}

export interface Task {
  id: string;
  contextId: string;
  status: TaskStatus;
  artifacts?: Artifact[];
  history?: Message[];
  metadata?: Metadata;
}
