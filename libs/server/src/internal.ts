// What the other libraries of this package use of the server. It is no public entry point.
export { AgentRegistry } from './agents/agent.registry.js';
export { callerOf } from './auth/caller.js';
export { BindingSettings } from './bindings/bindings.settings.js';
export { callerErrorOf } from './bindings/caller-error.js';
export type { Reply, StreamReply } from './bindings/dispatcher.js';
export { drained } from './bindings/http/drained.js';
export { OwnPortBinding } from './bindings/own-port-binding.js';
export { extensionsIn } from './bindings/service-parameters.js';
export { succeedsWithin } from './concurrency/within.js';
export { Engine } from './engine/engine.js';
export { EngineSettings } from './engine/engine.settings.js';
export { TaskService } from './engine/intake/task.service.js';
export type { StepCleanup } from './engine/runs/step-cleaner.js';
export { TaskRecovery } from './engine/runs/task-recovery.js';
export { TaskRunner } from './engine/runs/task.runner.js';
export { databaseOptions } from './options/database.options.js';
export { importWithPeers } from './options/optional-peers.js';
export { callable, checked, count, httpUrl, text, timerMs } from './options/schema-types.js';
export { asJson } from './skills/content.js';
export { RecordedResponse } from './skills/enhancers/recorded-response.js';
export {
  compileSchema,
  isSchema,
  jsonSchemaCheck,
  valueOf,
  type CompiledSchema,
  type Verdict,
} from './skills/input/schema.js';
export { serializerOptionsOn } from './skills/serializer-options.js';
export { publicMessageOf } from './skills/skill.error.js';
export { skillOptions } from './skills/skill.options.js';
export { StorageSettings } from './storage/storage.settings.js';
export { labelOf } from './storage/tasks/task-label.js';
export { TaskReader } from './storage/tasks/task.reader.js';
export { WebhookSettings } from './webhooks/webhooks.settings.js';
