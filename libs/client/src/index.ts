export {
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
export { fetchCard, type FetchCardOptions } from './cards/fetch-card.js';
export { A2aClientError, type A2aClientErrorDetails, type A2aClientErrorReason } from './client.error.js';
export type {
  A2aClientOptions,
  CallOptions,
  ClientAuth,
  MessageInput,
  SendOptions,
  TokenProvider,
} from './client.options.js';
export { replyText } from './reply-text.js';
export { A2aClientModule, type A2aClientModuleAsyncOptions } from './module/a2a-client.module.js';
export type { A2aClientModuleOptions } from './module/client-module.options.js';
export { getAgentToken, InjectAgent } from './module/inject-agent.decorator.js';
export { RemoteAgents } from './module/remote-agents.js';
export type { DelegateOptions, RemoteQuestion, RemoteReply } from './delegation/delegation.types.js';
export { RemoteTaskError } from './delegation/remote-task.error.js';
