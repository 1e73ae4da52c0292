import { Injectable, Logger } from '@nestjs/common';
import { labelOf } from '../../storage/tasks/task-label.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { WebhookStore, type ClaimedWebhook, type Cursor, type CursorWrite } from '../webhook.store.js';
import { WebhookSettings } from '../webhooks.settings.js';
import type { DeliveryFailure } from './delivery-failure.js';
import { NotificationSender } from './notification.sender.js';
import { Notifications, type Notification, type NotificationBatch } from './notifications.js';
import { retryDelayMs } from './retry-schedule.js';

/** Moves one webhook's cursor, in order and one notification at a time. */
@Injectable()
export class DeliveryRunner {
  private readonly logger = new Logger('A2aWebhooks');

  constructor(
    private readonly settings: WebhookSettings,
    private readonly store: WebhookStore,
    private readonly reader: TaskReader,
    private readonly notifications: Notifications,
    private readonly sender: NotificationSender,
  ) {}

  /** Delivers one read of the log. Returns the cursor to store on letting go, unless the webhook was lost meanwhile. */
  async deliver(webhook: ClaimedWebhook, url: URL, isHeld: () => boolean): Promise<CursorWrite | undefined> {
    const cursor: Cursor = { deliveredSeq: webhook.deliveredSeq, pendingSeq: null, unsent: null, attempts: 0 };
    let { attempts, failingForMs } = webhook;
    for await (const { lastSeq, notifications, isIncrement } of this.batchesOf(webhook)) {
      if (notifications.length > 0 && webhook.unsent === null) {
        // A whole Task is stored too. If a successor sent a newer one, this attempt could arrive after it and undo it.
        const unsent = isIncrement ? null : JSON.stringify(notifications);
        if (!(await this.store.save(webhook, { ...cursor, pendingSeq: lastSeq, unsent, keep: true }))) return;
      }
      for (const [index, notification] of notifications.entries()) {
        if (!isHeld()) return;
        const failure = await this.sender.attempt(webhook, url, notification);
        if (!failure) {
          attempts = failingForMs = 0;
          continue;
        }
        if (!isHeld()) return;
        const unsent = JSON.stringify(notifications.slice(index));
        const next = await this.afterFailure({ ...webhook, attempts: ++attempts, failingForMs }, url, failure);
        return { ...cursor, pendingSeq: lastSeq, unsent, attempts, error: failure.message, ...next };
      }
      cursor.deliveredSeq = lastSeq;
    }
    return cursor;
  }

  private batchesOf(webhook: ClaimedWebhook): AsyncIterable<NotificationBatch> | NotificationBatch[] {
    const { deliveredSeq, pendingSeq, unsent } = webhook;
    if (unsent === null) return this.notifications.after(webhook, deliveredSeq, pendingSeq);
    return [{ lastSeq: pendingSeq!, notifications: JSON.parse(unsent) as Notification[] }];
  }

  private async afterFailure(
    webhook: ClaimedWebhook,
    url: URL,
    { status, retryAfter, message }: DeliveryFailure,
  ): Promise<Pick<CursorWrite, 'delayMs' | 'stop'>> {
    const delayMs = status === 410 ? undefined : retryDelayMs({ ...webhook, retryAfter }, this.settings.push);
    if (delayMs !== undefined) return { delayMs };
    const task = await this.reader.head(webhook.taskKey);
    // Only the origin, since the rest of a webhook's URL is often its secret.
    if (task) this.logger.warn(`Gave up notifying ${url.origin}: ${labelOf(task)} error=${JSON.stringify(message)}`);
    return { stop: status === 410 ? 'gone' : 'given-up' };
  }
}
