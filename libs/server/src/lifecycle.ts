import {
  Inject,
  Injectable,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { AgentRegistry } from './agents/agent.registry.js';
import { Authenticator } from './auth/authenticator.js';
import { SseGateway } from './bindings/http/sse.gateway.js';
import { WebSocketGateway } from './bindings/websocket/websocket.gateway.js';
import { AgentClaim } from './engine/agent-claim.js';
import { Housekeeper } from './engine/retention/housekeeper.js';
import { Membership } from './storage/liveness/membership.js';
import { Poller } from './engine/recovery/poller.js';
import { Sweeper } from './engine/recovery/task.sweeper.js';
import type { Routine } from './concurrency/routine.js';
import { succeedsWithin } from './concurrency/within.js';
import { Database } from './storage/database/database.js';
import { Observability } from './telemetry/telemetry.module.js';
import { SETTINGS, type Settings } from './options/module.options.js';
import { KeyStore } from './storage/secrets/key.store.js';
import { Sealer } from './storage/secrets/sealer.js';
import { Courier } from './webhooks/delivery/delivery.scheduler.js';
import { WebhookSweeper } from './webhooks/delivery/webhook.sweeper.js';
import { Queues } from './storage/queues/queues.js';
import { TaskRunner } from './engine/runs/task.runner.js';
import { TaskWorker } from './engine/workers/task.worker.js';
import { TaskFeed } from './engine/streams/task-feed.js';

/** How long each part of shutdown waits for a database that may be away. */
const PATIENCE_MS = 500;

/** The order in which the parts start and stop. */
@Injectable()
export class Lifecycle implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy, OnApplicationShutdown {
  phase: 'starting' | 'running' | 'shutting down' = 'starting';
  private readonly routines: Routine[];
  private opening?: Promise<void>;
  private closing?: Promise<void>;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly registry: AgentRegistry,
    private readonly authenticator: Authenticator,
    private readonly database: Database,
    private readonly claim: AgentClaim,
    private readonly keys: KeyStore,
    private readonly queues: Queues,
    private readonly membership: Membership,
    private readonly runner: TaskRunner,
    private readonly worker: TaskWorker,
    private readonly feed: TaskFeed,
    private readonly sse: SseGateway,
    private readonly sockets: WebSocketGateway,
    private readonly courier: Courier,
    private readonly observability: Observability,
    webhookSweeper: WebhookSweeper,
    sweeper: Sweeper,
    poller: Poller,
    housekeeper: Housekeeper,
    sealer: Sealer,
  ) {
    this.routines = [sweeper.routine, poller.routine, housekeeper.routine];
    if (settings.role !== 'api') this.routines.push(webhookSweeper.routine);
    if (settings.secret) this.routines.push(sealer.routine);
  }

  /** Also for host code that needs the agent from its own start-up hooks, which run before this module's. */
  ready(): Promise<void> {
    return (this.opening ??= this.open());
  }

  onModuleInit(): Promise<void> {
    return this.ready();
  }

  onApplicationBootstrap(): void {
    if (this.settings.role !== 'api') this.worker.start();
    this.courier.start();
    for (const routine of this.routines) routine.start();
    this.phase = 'running';
  }

  /** The first hook of shutdown, so that running skills finish while the host's providers still work. */
  async onModuleDestroy(): Promise<void> {
    this.phase = 'shutting down';
    this.worker.stop();
    await this.runner.drain();
    this.feed.close();
    const closing = [this.sse.close(), this.sockets.close(), this.courier.stop()];
    const [answers] = await Promise.all([this.database.answersWithin(2 * PATIENCE_MS), ...closing]);
    // Requests that are stuck on a stalled database would keep the HTTP server from closing.
    if (!answers) await this.close();
  }

  /** After the HTTP server has closed, so that requests in flight could still read the store. */
  onApplicationShutdown(): Promise<void> {
    return this.close();
  }

  private async open(): Promise<void> {
    await this.registry.loadSkills();
    await this.authenticator.load();
    await this.observability.start();
    try {
      await this.database.open();
      await this.claim.assert();
      await this.keys.assertReadable();
      await this.queues.open();
      await this.membership.start();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  /** A boot that fails closes everything, and the host may then close the application too. */
  private close(): Promise<void> {
    return (this.closing ??= this.stopAll());
  }

  private async stopAll(): Promise<void> {
    const stopping = [...this.routines.map((routine) => routine.stop()), this.membership.stop()];
    await succeedsWithin(PATIENCE_MS, Promise.all(stopping));
    await this.queues.close();
    await this.database.close();
  }
}
