import { Module, type BeforeApplicationShutdown, type OnApplicationBootstrap } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { EngineModule } from '../engine/engine.module.js';
import { StorageModule } from '../storage/storage.module.js';
import { PushConfigs } from './configs/push-configs.js';
import { DeliveryLanes } from './delivery/delivery.lanes.js';
import { DeliveryRunner } from './delivery/delivery.runner.js';
import { DeliveryScheduler } from './delivery/delivery.scheduler.js';
import { NotificationSender } from './delivery/notification.sender.js';
import { Notifications } from './delivery/notifications.js';
import { WebhookHttp } from './delivery/webhook.http.js';
import { WebhookSweeper } from './delivery/webhook.sweeper.js';
import { Sealer } from './sealer.js';
import { WebhookDeliveries } from './webhook-deliveries.js';
import { WebhookStore } from './webhook.store.js';
import { WebhookSettings } from './webhooks.settings.js';

/** Follows tasks' logs, and notifies their webhooks. */
@Module({
  imports: [AgentsModule, EngineModule, StorageModule],
  providers: [
    DeliveryLanes,
    DeliveryRunner,
    DeliveryScheduler,
    Notifications,
    NotificationSender,
    PushConfigs,
    Sealer,
    WebhookDeliveries,
    WebhookHttp,
    WebhookSettings,
    WebhookStore,
    WebhookSweeper,
  ],
  exports: [PushConfigs, WebhookDeliveries],
})
export class WebhooksModule implements OnApplicationBootstrap, BeforeApplicationShutdown {
  constructor(
    private readonly settings: WebhookSettings,
    private readonly scheduler: DeliveryScheduler,
    private readonly sweeper: WebhookSweeper,
    private readonly sealer: Sealer,
  ) {}

  onApplicationBootstrap(): void {
    if (this.settings.secret) this.sealer.routine.start();
    if (!this.settings.push.isEnabled) return;
    this.scheduler.start();
    if (this.settings.role !== 'api') this.sweeper.routine.start();
  }

  /** By now the engine has drained, so the last notifications of its tasks are on their way. */
  beforeApplicationShutdown(): Promise<void> {
    for (const { routine } of [this.sweeper, this.sealer]) void routine.stop();
    return this.scheduler.stop();
  }
}
