import type { Provider } from '@nestjs/common';
import { AgentRegistry } from './agents/agent.registry.js';
import { Authenticator } from './auth/authenticator.js';
import { DetachedGate } from './bindings/detached-gate.js';
import { Dispatcher } from './bindings/dispatcher.js';
import { AgentPaths } from './bindings/http/agent-paths.js';
import { CardRoutes } from './bindings/http/card.routes.js';
import { HostRoutes } from './bindings/http/host-routes.js';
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
import { AgentClaim } from './cluster/agent-claim.js';
import { Housekeeper } from './cluster/housekeeper.js';
import { Listener } from './cluster/listener.js';
import { Membership } from './cluster/membership.js';
import { Poller } from './cluster/poller.js';
import { Reconciler } from './cluster/reconciler.js';
import { Sweeper } from './cluster/sweeper.js';
import { CONSOLE_PROVIDERS } from './console/console.providers.js';
import { Database } from './database/database.js';
import { A2aHealthIndicator } from './health/a2a.health.js';
import { A2aService } from './host/a2a.service.js';
import { SkillQueues } from './host/skill-queues.js';
import { Lifecycle } from './lifecycle.js';
import { OBSERVABILITY_PROVIDERS } from './observability/observability.providers.js';
import { Sealer } from './push/keys/sealer.js';
import { PUSH_PROVIDERS } from './push/push.providers.js';
import { Queues } from './queues/queues.js';
import { TaskJobs } from './queues/task-jobs.js';
import { RunServices } from './runs/run-services.js';
import { StepCleaner } from './runs/step-cleaner.js';
import { TaskRecovery } from './runs/task-recovery.js';
import { TaskRunner } from './runs/task.runner.js';
import { TaskWorker } from './runs/task.worker.js';
import { SkillExplorer } from './skills/skill.explorer.js';
import { Commits } from './store/commits.js';
import { LogReader } from './store/log.reader.js';
import { ProcessIdentity } from './store/process-identity.js';
import { TaskLister } from './store/task.lister.js';
import { TaskReader } from './store/task.reader.js';
import { TaskViews } from './store/task.views.js';
import { TaskWriter } from './store/task.writer.js';
import { Conversations } from './tasks/conversations.js';
import { Operations } from './tasks/operations.js';
import { TaskAccess } from './tasks/task-access.js';
import { TaskFeed } from './tasks/task-feed.js';
import { TaskIntake } from './tasks/task-intake.js';
import { TaskStreams } from './tasks/task-streams.js';
import { TaskService } from './tasks/task.service.js';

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
