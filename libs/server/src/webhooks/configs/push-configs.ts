import { A2aError, type PushConfig, type Requests, type Results, type SendMessageRequest } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { issuerOf } from '../../agents/issuer.js';
import type { Call } from '../../engine/call.js';
import type { InlineWebhook, InlineWebhooks } from '../../engine/intake/inline-webhook.js';
import { TaskAccess } from '../../engine/task-access.js';
import type { Webhook } from '../../storage/entities/webhook.entity.js';
import { derivedKey, isKey, newKey } from '../../storage/keys.js';
import { SecretBox } from '../../storage/secrets/secret-box.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { DeliveryScheduler } from '../delivery/delivery.scheduler.js';
import { formOf } from '../delivery/notification-form.js';
import { WebhookHttp } from '../delivery/webhook.http.js';
import { sealedSecrets, secretsOf } from '../webhook-secrets.js';
import { WebhookStore } from '../webhook.store.js';
import { WebhookSettings } from '../webhooks.settings.js';
import { checkedUrlOf } from './check-config.js';

const INLINE = 'configuration.taskPushNotificationConfig.';

/** The operations on push configs. */
@Injectable()
export class PushConfigs implements InlineWebhooks {
  constructor(
    private readonly settings: WebhookSettings,
    private readonly access: TaskAccess,
    private readonly store: WebhookStore,
    private readonly box: SecretBox,
    private readonly http: WebhookHttp,
    private readonly scheduler: DeliveryScheduler,
  ) {}

  async create(call: Call, config: Requests['createPushConfig']): Promise<PushConfig> {
    const task = await this.taskOf(call, config.taskId);
    await this.assertUsable(call, config, '');
    const webhook = this.webhookOf(call, task, config);
    await this.put(webhook);
    return { ...config, id: webhook.id };
  }

  async get(call: Call, { taskId, id }: Requests['getPushConfig']): Promise<PushConfig> {
    const webhooks = await this.webhooksOf(call, taskId);
    const webhook = webhooks.findLast((each) => id === undefined || each.id === id);
    if (webhook) return this.configOf(webhook, taskId);
    throw new A2aError('TASK_NOT_FOUND', 'The task has no such push notification config', { metadata: { taskId } });
  }

  async list(call: Call, request: Requests['listPushConfigs']): Promise<Results['listPushConfigs']> {
    const { taskId, pageSize, pageToken = '' } = request;
    if (pageToken && !isKey(pageToken)) throw A2aError.invalidField('pageToken', 'is not one that a list gave');
    const rest = (await this.webhooksOf(call, taskId)).filter(({ key }) => key > pageToken);
    const page = rest.slice(0, pageSize);
    const nextPageToken = page.length < rest.length ? page.at(-1)!.key : '';
    return { configs: page.map((webhook) => this.configOf(webhook, taskId)), nextPageToken };
  }

  async delete(call: Call, { taskId, id }: Requests['deletePushConfig']): Promise<object> {
    await this.store.remove({ taskKey: (await this.taskOf(call, taskId)).key, id });
    return {};
  }

  async vet(call: Call, config: PushConfig, request: SendMessageRequest): Promise<InlineWebhook> {
    this.assertEnabled();
    await this.assertUsable(call, config, INLINE);
    const taskId = request.message.taskId ?? request.chosenTaskId;
    const known = taskId && (await this.access.headIfAny(call, taskId));
    if (known) await this.assertRoom(known, idFor(known, config));
    return {
      rowFor: (task) => this.webhookOf(call, task, config),
      start: (task) => this.scheduler.wake(task.key),
      addTo: (task) => this.put(this.webhookOf(call, task, config)),
    };
  }

  private assertEnabled(): void {
    if (!this.settings.push.isEnabled)
      throw new A2aError('PUSH_NOTIFICATION_NOT_SUPPORTED', 'This agent sends no push notifications');
  }

  private taskOf(call: Call, taskId: string): Promise<TaskHead> {
    this.assertEnabled();
    return this.access.head(call, taskId);
  }

  private webhookOf(call: Call, task: TaskHead, config: PushConfig): Webhook {
    return {
      key: newKey(),
      taskKey: task.key,
      id: idFor(task, config),
      dialect: call.version,
      url: config.url,
      issuer: issuerOf(call.agent.id, this.settings),
      secrets: sealedSecrets(config, this.box),
    };
  }

  private async put(webhook: Webhook): Promise<void> {
    if (!(await this.store.put(webhook))) throw this.noRoom();
    this.scheduler.wake(webhook.taskKey);
  }

  private async assertUsable({ version }: Call, config: PushConfig, prefix: string): Promise<void> {
    const url = checkedUrlOf(config, prefix);
    await this.http.policy.assertAllowed(url).catch((error: Error) => {
      throw A2aError.invalidField(`${prefix}url`, error.message);
    });
    if (formOf(version).challenged && !(await this.http.passesChallenge(url))) {
      throw A2aError.invalidField(`${prefix}url`, 'did not answer a GET with the validationToken that it was given');
    }
  }

  private async assertRoom(task: TaskHead, id: string): Promise<void> {
    const others = (await this.store.ofTask(task.key)).filter((webhook) => webhook.id !== id);
    if (others.length >= this.settings.push.configsPerTask) throw this.noRoom();
  }

  private noRoom(): A2aError {
    const limit = this.settings.push.configsPerTask;
    return A2aError.invalidField('taskId', `already has the limit of ${limit} push notification configs`);
  }

  private async webhooksOf(call: Call, taskId: string): Promise<Webhook[]> {
    return this.store.ofTask((await this.taskOf(call, taskId)).key);
  }

  /** Credentials are never read back: a task's id, which each of its receivers learns, may be all that guards them. */
  private configOf({ id, url, secrets }: Webhook, taskId: string): PushConfig {
    const { token, authentication } = secretsOf(secrets, this.box);
    return { id, taskId, url, token, authentication: authentication && { scheme: authentication.scheme } };
  }
}

/** A config without an id gets the same one each time, so that a retry or the next turn does not add it twice. */
function idFor(task: TaskHead, { id, url, token = '' }: PushConfig): string {
  return id ?? derivedKey('webhook', task.key, url, token);
}
