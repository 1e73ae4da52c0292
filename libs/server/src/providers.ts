import type { Provider } from '@nestjs/common';
import { AgentRegistry } from './agents/agent.registry.js';
import { Authenticator } from './auth/authenticator.js';
import { DetachedGate } from './bindings/detached-gate.js';
import { Dispatcher } from './bindings/dispatcher.js';
import { AgentPaths } from './bindings/http/agent-paths.js';
import { CardRoutes } from './bindings/http/card.routes.js';
import { HostRoutes } from './bindings/http/app-routes.js';
import { HttpGate } from './bindings/http/http-gate.js';
import { HttpMount } from './bindings/http/http-mount.js';
import { HttpPaths } from './bindings/http/http-paths.js';
import { JwksRoutes } from './bindings/http/jwks.routes.js';
import { SseGateway } from './bindings/http/sse.gateway.js';
import { JsonRpcDispatcher } from './bindings/json-rpc/json-rpc.dispatcher.js';
import { OwnPortBinding } from './bindings/own-port-binding.js';
import { WebSocketGateway } from './bindings/websocket/websocket.gateway.js';
import { AgentInterfaces } from './cards/agent-interfaces.js';
import { CardService } from './cards/card.service.js';
import { CardSigner } from './cards/card.signer.js';
import { AgentClaim } from './engine/agent-claim.js';
import { Housekeeper } from './engine/retention/housekeeper.js';
import { Listener } from './storage/liveness/direct-link.js';
import { Membership } from './storage/liveness/membership.js';
import { Poller } from './engine/recovery/poller.js';
import { Reconciler } from './engine/recovery/reconciler.js';
import { Sweeper } from './engine/recovery/task.sweeper.js';
import { CONSOLE_PROVIDERS } from './console/console.module.js';
import { Database } from './storage/database/database.js';
import { A2aHealthIndicator } from './health/a2a.health.js';
import { A2aService } from './service/a2a.service.js';
import { SkillQueues } from './service/skill-queues.js';
import { Lifecycle } from './lifecycle.js';
import { OBSERVABILITY_PROVIDERS } from './telemetry/observability.providers.js';
import { Sealer } from './storage/secrets/sealer.js';
import { PUSH_PROVIDERS } from './webhooks/webhooks.module.js';
import { Queues } from './storage/queues/queues.js';
import { TaskJobs } from './storage/queues/task-jobs.js';
import { RunServices } from './engine/runs/run-services.js';
import { StepCleaner } from './engine/runs/step-cleaner.js';
import { TaskRecovery } from './engine/runs/task-recovery.js';
import { TaskRunner } from './engine/runs/task.runner.js';
import { TaskWorker } from './engine/workers/task.worker.js';
import { SkillExplorer } from './skills/skill.explorer.js';
import { Commits } from './storage/tasks/commits.js';
import { LogReader } from './storage/tasks/log.reader.js';
import { ProcessIdentity } from './storage/process-identity.js';
import { TaskLister } from './storage/tasks/task.lister.js';
import { TaskReader } from './storage/tasks/task.reader.js';
import { TaskViews } from './storage/tasks/task.views.js';
import { TaskWriter } from './storage/tasks/task.writer.js';
import { Conversations } from './engine/conversations.js';
import { Operations } from './bindings/operations.js';
import { TaskAccess } from './engine/task-access.js';
import { TaskFeed } from './engine/streams/task-feed.js';
import { TaskIntake } from './engine/intake/task-intake.js';
import { TaskStreams } from './engine/streams/task-streams.js';
import { TaskService } from './engine/intake/task.service.js';

export const PROVIDERS: Provider[] = [
  // Agents
  AgentRegistry,
  SkillExplorer,
  Authenticator,
  AgentInterfaces,
  CardService,
  CardSigner,
  // Storage
  Database,
  Commits,
  LogReader,
  ProcessIdentity,
  TaskLister,
  TaskReader,
  TaskViews,
  TaskWriter,
  Queues,
  TaskJobs,
  // Running tasks
  Conversations,
  Operations,
  TaskAccess,
  TaskFeed,
  TaskIntake,
  TaskStreams,
  TaskService,
  RunServices,
  StepCleaner,
  TaskRecovery,
  TaskRunner,
  TaskWorker,
  AgentClaim,
  Housekeeper,
  Listener,
  Membership,
  Poller,
  Reconciler,
  Sweeper,
  ...PUSH_PROVIDERS,
  Sealer,
  // Bindings
  Dispatcher,
  DetachedGate,
  AgentPaths,
  HostRoutes,
  CardRoutes,
  HttpGate,
  HttpMount,
  HttpPaths,
  JwksRoutes,
  SseGateway,
  JsonRpcDispatcher,
  WebSocketGateway,
  OwnPortBinding,
  // What the host uses
  ...OBSERVABILITY_PROVIDERS,
  ...CONSOLE_PROVIDERS,
  A2aHealthIndicator,
  A2aService,
  SkillQueues,
  Lifecycle,
];
