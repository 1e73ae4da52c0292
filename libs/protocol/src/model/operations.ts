import type { AgentCard } from './card.js';
import type { SendMessageResponse } from './event.js';
import type { Message, Metadata } from './message.js';
import type { PushConfig } from './push-config.js';
import type { Task, TaskState } from './task.js';

export interface SendMessageConfiguration {
  acceptedOutputModes?: string[];
  taskPushNotificationConfig?: PushConfig;
  historyLength?: number;
  returnImmediately?: boolean;
}

export interface SendMessageRequest {
  message: Message;
  configuration?: SendMessageConfiguration;
  metadata?: Metadata;
  /** In 0.1 the caller names the task, which is created unless it exists. The reply is then never a plain Message. */
  chosenTaskId?: string;
}

export interface TaskRequest {
  id: string;
}

export interface GetTaskRequest extends TaskRequest {
  historyLength?: number;
}

export interface PageRequest {
  pageSize?: number;
  pageToken?: string;
}

export interface ListTasksRequest extends PageRequest {
  contextId?: string;
  status?: TaskState;
  historyLength?: number;
  statusTimestampAfter?: string;
  includeArtifacts?: boolean;
}

export interface ListTasksResponse {
  tasks: Task[];
  nextPageToken: string;
  pageSize: number;
  totalSize: number;
}

export interface PushConfigRequest {
  taskId: string;
  id: string;
}

export interface ListPushConfigsResponse {
  configs: PushConfig[];
  nextPageToken: string;
}

/** What each operation takes, whichever dialect or binding carried it. */
export interface Requests {
  send: SendMessageRequest;
  stream: SendMessageRequest;
  get: GetTaskRequest;
  list: ListTasksRequest;
  cancel: TaskRequest;
  subscribe: TaskRequest;
  createPushConfig: PushConfig & { taskId: string };
  /** The old dialects may leave out the id, meaning the task's only config. */
  getPushConfig: { taskId: string; id?: string };
  listPushConfigs: PageRequest & { taskId: string };
  deletePushConfig: PushConfigRequest;
  extendedCard: object;
}

/** What each operation that does not stream returns. */
export interface Results {
  send: SendMessageResponse;
  get: Task;
  list: ListTasksResponse;
  cancel: Task;
  createPushConfig: PushConfig;
  getPushConfig: PushConfig;
  listPushConfigs: ListPushConfigsResponse;
  deletePushConfig: object;
  extendedCard: AgentCard;
}

export type Operation = keyof Requests;
export type UnaryOperation = keyof Results;
export type StreamingOperation = Exclude<Operation, UnaryOperation>;

export function isStreaming(operation: Operation): operation is StreamingOperation {
  return operation === 'stream' || operation === 'subscribe';
}
