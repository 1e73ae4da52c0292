import type { Message, Metadata } from './message.js';
import type { Artifact, Task, TaskStatus } from './task.js';

export interface StatusChange {
  status: TaskStatus;
  metadata?: Metadata;
}

export interface ArtifactChange {
  artifact: Artifact;
  append?: boolean;
  lastChunk?: boolean;
  metadata?: Metadata;
}

/** One entry of a task's log: an update event without the ids that every entry would repeat. */
export type TaskChange = StatusChange | ArtifactChange;

interface TaskAddress {
  taskId: string;
  contextId: string;
}

export type TaskStatusUpdateEvent = TaskAddress & StatusChange;
export type TaskArtifactUpdateEvent = TaskAddress & ArtifactChange;

/** Exactly one field is set. */
export interface SendMessageResponse {
  task?: Task;
  message?: Message;
}

/** Exactly one field is set. */
export interface StreamResponse extends SendMessageResponse {
  statusUpdate?: TaskStatusUpdateEvent;
  artifactUpdate?: TaskArtifactUpdateEvent;
}

export function eventOf(taskId: string, contextId: string, change: TaskChange): StreamResponse {
  return 'status' in change
    ? { statusUpdate: { taskId, contextId, ...change } }
    : { artifactUpdate: { taskId, contextId, ...change } };
}
