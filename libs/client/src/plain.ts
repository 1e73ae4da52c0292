// nest-a2a/client/plain: the client without its Nest module, for programs that should not load Nest.
export {
  ArtifactText,
  dataOf,
  isActive,
  isTerminal,
  isWaiting,
  stateName,
  TaskFold,
  TaskState,
  textOf,
  type AgentCard,
  type Artifact,
  type ListTasksRequest,
  type ListTasksResponse,
  type Message,
  type Part,
  type PushConfig,
  type SendMessageResponse,
  type StreamResponse,
  type Task,
  type TaskStatus,
} from '@a2a/protocol';
export { A2aClient } from './a2a.client.js';
export * from './card.js';
export type {
  A2aClientOptions,
  CallOptions,
  ClientAuth,
  MessageInput,
  SendOptions,
  TokenProvider,
} from './client.options.js';
export type { DelegateOptions, RemoteQuestion, RemoteReply } from './delegation/delegation.types.js';
export { RemoteTaskError } from './delegation/remote-task.error.js';
export { replyText } from './reply-text.js';
