export {
  dataOf,
  isActive,
  isTerminal,
  isWaiting,
  stateName,
  TaskFold,
  TaskState,
  textOf,
  type Artifact,
  type ArtifactChange,
  type Message,
  type Part,
  type StreamResponse,
  type Task,
  type TaskStatus,
} from '@a2a/protocol';
export type { A2aListenerOptions, TrustedAgentOptions } from './listener-options.interface.js';
export {
  A2aListenerModule,
  type A2aListenerAsyncOptions,
  type A2aListenerOptionsFactory,
} from './module/a2a-listener.module.js';
export { OnTaskNotification } from './module/on-task-notification.decorator.js';
export type { NotificationFilter, NotificationHandler } from './notification.dispatcher.js';
export { NotificationReceiver } from './notification.receiver.js';
export { NotificationRefusal } from './notification.refusal.js';
export type { Claim, HandledStore } from './repeats/handled.store.js';
export { RedisHandledStore, type RedisScripting } from './repeats/redis.store.js';
export { TaskNotification } from './task-notification.js';
export { NotificationVerifier, type IncomingNotification } from './verification/notification.verifier.js';
