export {
  A2aError,
  dataOf,
  isActive,
  isTerminal,
  isWaiting,
  TaskFold,
  TaskState,
  textOf,
  type A2aErrorReason,
  type AgentCard,
  type Artifact,
  type ListTasksRequest,
  type ListTasksResponse,
  type Message,
  type Metadata,
  type Part,
  type ProtocolVersion,
  type PushConfig,
  type SecurityScheme,
  type StreamResponse,
  type Task,
  type TaskStatus,
} from '@a2a/protocol';
export { A2aModule } from './a2a.module.js';
export type { Caller, Identity } from './options/caller.js';
export { migrate } from './storage/database/migrate.js';
export { A2aHealthController } from './health/a2a-health.controller.js';
export { A2aHealthIndicator } from './health/a2a.health.js';
export { A2aService, type TaskClientOptions } from './service/a2a.service.js';
export type { SkillQueueOptions } from './service/skill-queues.js';
export type { AnswerOptions, FollowOptions, SendOptions, TaskClient } from './service/task-client.js';
export type { TaskEvent, TaskEventListener } from './engine/events/task-event.js';
export { a2aConfig, optionsFromEnvironment, type A2aEnvironmentOptions } from './options/environment.js';
export type {
  AgentOptions,
  AgentProviderOptions,
  ExtensionOptions,
  NamedAgentOptions,
  RoutingRequest,
  SkillRouter,
} from './options/interfaces/agent-options.interface.js';
export type {
  ApiKeyAuthOptions,
  AuthOptions,
  BearerAuthOptions,
  GuardAuthOptions,
  Identify,
  JwtAuthOptions,
  SecretOptions,
} from './options/interfaces/auth-options.interface.js';
export type { BindingOptions, WebSocketOptions } from './options/interfaces/binding-options.interface.js';
export type { ConsoleOptions, OperatorCheck, OperatorOptions } from './options/interfaces/console-options.interface.js';
export type { DatabaseConnectionOptions, DatabaseOptions } from './options/interfaces/database-options.interface.js';
export type {
  A2aFeatureAsyncOptions,
  A2aFeatureOptions,
  A2aFeatureOptionsFactory,
} from './options/interfaces/feature-options.interface.js';
export type { LimitOptions } from './options/interfaces/limit-options.interface.js';
export type { MetricsOptions, MetricsRegistry } from './options/interfaces/metrics-options.interface.js';
export type {
  A2aModuleAsyncOptions,
  A2aModuleOptions,
  A2aOptionsFactory,
} from './options/interfaces/module-options.interface.js';
export type { PushOptions } from './options/interfaces/push-options.interface.js';
export type { RetentionOptions } from './options/interfaces/retention-options.interface.js';
export type { RotationOptions } from './storage/secrets/key.store.js';
export type { DeliveryFilter, WebhookDelivery } from './webhooks/webhook-deliveries.js';
export { AgentSkill, type SkillDecorator } from './skills/agent-skill.decorator.js';
export { file, parts, type Content, type FileOptions, type Parts } from './skills/content.js';
export type { SkillRequest } from './skills/enhancers/skill-request.js';
export { executorSkill, type Executor, type ExecutorSkillOptions } from './skills/executor/executor-skill.js';
export type { AnswerData, InputOf } from './skills/input/schema-values.js';
export type { Schema } from './skills/input/schema.js';
export { SkillDefinition } from './skills/skill-definition.js';
export { SkillError, TaskAborted, type AbortKind } from './skills/skill.error.js';
export type { RateLimitOptions, SkillOptions } from './skills/skill-options.interface.js';
export {
  TaskContext,
  type Answer,
  type ArtifactOptions,
  type ArtifactWriter,
  type Step,
  type TurnEnding,
  type WaitOptions,
} from './skills/task-context.js';
export type { Stored } from './skills/values/stored.js';
