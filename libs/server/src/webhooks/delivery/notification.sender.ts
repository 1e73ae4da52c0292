import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import { Activities } from '../../concurrency/activities.js';
import { traceHeaders } from '../../engine/trace-context.js';
import { isOutage } from '../../storage/database/outage.js';
import type { Webhook } from '../../storage/entities/webhook.entity.js';
import { KeyStore } from '../../storage/secrets/key.store.js';
import { SecretBox } from '../../storage/secrets/secret-box.js';
import { algorithmFor } from '../../storage/secrets/signing-key.js';
import { secretsOf } from '../webhook-secrets.js';
import type { ClaimedWebhook } from '../webhook.store.js';
import { DeliveryFailure } from './delivery-failure.js';
import { formOf } from './notification-form.js';
import type { Notification } from './notification.js';
import { WebhookHttp } from './webhook.http.js';

/** One attempt at one notification. It rejects unless the receiver took it. */
export interface NotificationActivity {
  kind: 'notification';
  taskKey: string;
  url: URL;
  /** Since when, in epoch milliseconds, the receiver has been owed the status that this carries. */
  owedSince?: number;
}

const SIGNATURE_SECONDS = 300;

/** One attempt at one notification, freshly signed. */
@Injectable()
export class NotificationSender {
  constructor(
    private readonly keys: KeyStore,
    private readonly box: SecretBox,
    private readonly http: WebhookHttp,
    private readonly activities: Activities<NotificationActivity>,
  ) {}

  /** Resolves to nothing if the receiver took it. */
  async attempt(webhook: ClaimedWebhook, url: URL, notification: Notification): Promise<DeliveryFailure | undefined> {
    const { statusAt } = notification;
    const owedSince = statusAt ? Math.max(Date.parse(statusAt), webhook.createdAt.getTime()) : undefined;
    const activity = { kind: 'notification', taskKey: webhook.taskKey, url, owedSince } as const;
    try {
      await this.activities.run(activity, () => this.post(webhook, url, notification));
      return undefined;
    } catch (error) {
      if (isOutage(error)) throw error;
      const { message, code } = error as NodeJS.ErrnoException;
      return error instanceof DeliveryFailure ? error : new DeliveryFailure(message || `${code}`);
    }
  }

  private async post(webhook: Webhook, url: URL, notification: Notification): Promise<void> {
    const { status, retryAfter } = await this.http.post(
      url,
      await this.headersFor(webhook, notification),
      notification.body,
    );
    if (status >= 300) throw new DeliveryFailure(`HTTP ${status}`, status, retryAfter);
  }

  private async headersFor(
    { dialect, issuer, url, secrets }: Webhook,
    { id, taskId, body }: Notification,
  ): Promise<Record<string, string | undefined>> {
    const { hasAudience, contentType } = formOf(dialect);
    const { token, authentication } = secretsOf(secrets, this.box);
    const key = await this.keys.signer(algorithmFor(dialect));
    const iat = Math.floor(Date.now() / 1000);
    const jwt = await key.jwt({
      iss: issuer,
      aud: hasAudience ? url : undefined,
      iat,
      exp: iat + SIGNATURE_SECONDS,
      jti: id,
      task_id: taskId,
      request_body_sha256: hash('sha256', body),
    });
    return {
      'content-type': contentType,
      authorization: authentication?.credentials
        ? `${authentication.scheme} ${authentication.credentials}`
        : `Bearer ${jwt}`,
      'a2a-notification-signature': jwt,
      'a2a-notification-token': token,
      'x-a2a-notification-token': token,
      ...traceHeaders(),
    };
  }
}
