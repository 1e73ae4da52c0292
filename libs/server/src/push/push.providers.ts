import type { Provider } from '@nestjs/common';
import { PushConfigs } from './configs/push-configs.js';
import { KeyStore } from './keys/key.store.js';
import { SecretBox } from './keys/secret-box.js';
import { Courier } from './sending/courier.js';
import { NotificationSender } from './sending/notification.sender.js';
import { Notifications } from './sending/notifications.js';
import { WebhookDeliverer } from './sending/webhook.deliverer.js';
import { WebhookHttp } from './sending/webhook.http.js';
import { WebhookSweeper } from './sending/webhook.sweeper.js';
import { WebhookStore } from './store/webhook.store.js';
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
