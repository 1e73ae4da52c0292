import type { Provider } from '@nestjs/common';
import { PushConfigs } from './configs/push-configs.js';
import { KeyStore } from '../storage/secrets/key.store.js';
import { SecretBox } from '../storage/secrets/secret-box.js';
import { Courier } from './delivery/delivery.scheduler.js';
import { NotificationSender } from './delivery/notification.sender.js';
import { Notifications } from './delivery/notifications.js';
import { WebhookDeliverer } from './delivery/delivery.runner.js';
import { WebhookHttp } from './delivery/webhook.http.js';
import { WebhookSweeper } from './delivery/webhook.sweeper.js';
import { WebhookStore } from '../storage/webhooks/webhook.store.js';
import { WebhookDeliveries } from './webhook-deliveries.js';

export const PUSH_PROVIDERS: Provider[] = [
  Courier,
  KeyStore,
  Notifications,
  NotificationSender,
  PushConfigs,
  SecretBox,
  WebhookDeliverer,
  WebhookDeliveries,
  WebhookHttp,
  WebhookStore,
  WebhookSweeper,
];
