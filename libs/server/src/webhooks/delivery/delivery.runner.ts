import { Injectable, Logger } from '@nestjs/common';
import { TooLargeToHold, type Hold } from '../../concurrency/hold.js';
import { labelOf } from '../../storage/tasks/task-label.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { WebhookStore, type ClaimedWebhook, type Cursor, type CursorWrite } from '../webhook.store.js';
import { WebhookSettings } from '../webhooks.settings.js';
import { DeliveryFailure } from './delivery-failure.js';
import { bytesOf, storedForm, type NotificationBatch } from './notification.js';
import { NotificationSender } from './notification.sender.js';
import { Notifications } from './notifications.js';
import { retryDelayMs } from './retry-schedule.js';

const MAX_TAKEOVERS = 5;
/** An attempt's own objects, with those of its connection. */
const ATTEMPT_BYTES = 16 * 1024;
/** A notification that has failed is stored up to this size, which spares its retries a page of the log. */
const WORTH_STORING_BYTES = 64 * 1024;

export interface Delivery {
  webhook: ClaimedWebhook;
  url: URL;
  hold: Hold;
  isHeld(this: void): boolean;
}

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
  async deliver(delivery: Delivery): Promise<CursorWrite | undefined> {
    const { webhook, hold, isHeld } = delivery;
    const { takeovers } = webhook;
    if (!isHeld()) return undefined;
    if (takeovers > MAX_TAKEOVERS) {
      const error = `The delivery was given up after ${MAX_TAKEOVERS} takeovers: each process that made it died`;
      return this.giveUp(delivery, { ...cursorOf(webhook), attempts: webhook.attempts + 1, takeovers, error });
    }
    // Counted ahead, since a process that dies cannot say which of its webhooks were under way and which only waited.
    if (takeovers > 0 && !(await this.keep(delivery, { ...cursorOf(webhook), takeovers: takeovers + 1 }))) return;
    try {
      const batches = await this.notifications.next(webhook, hold);
      // Stored notifications that could not be read are another process's by now.
      return webhook.hasUnsent && batches.length === 0 ? undefined : await this.send(delivery, batches);
    } catch (error) {
      if (!(error instanceof TooLargeToHold)) throw error;
      return this.afterFailure(delivery, cursorOf(webhook), new DeliveryFailure(error.message));
    }
  }

  private async send(delivery: Delivery, batches: NotificationBatch[]): Promise<CursorWrite | undefined> {
    const { webhook, url, hold, isHeld } = delivery;
    const cursor = cursorOf(webhook);
    const bodyBytes = bytesOf(batches.flatMap(({ notifications }) => notifications));
    for (const batch of batches) {
      const { lastSeq, notifications, canBeRemade } = batch;
      cursor.pendingSeq = lastSeq;
      for (const [index, notification] of notifications.entries()) {
        if (!(await this.begin(delivery, cursor, batch, index))) return undefined;
        // A receiver may take long, and meanwhile only the bodies are in memory.
        hold.give(Math.max(hold.bytes - bodyBytes - ATTEMPT_BYTES, 0));
        const failure = await this.sender.attempt(webhook, url, notification);
        if (!failure) {
          cursor.attempts = 0;
          continue;
        }
        if (!isHeld()) return undefined;
        const rest = notifications.slice(index);
        const stores = index > 0 || (canBeRemade && bytesOf(rest) <= WORTH_STORING_BYTES);
        return this.afterFailure(delivery, { ...cursor, unsent: stores ? storedForm(rest) : undefined }, failure);
      }
      cursor.deliveredSeq = lastSeq;
    }
    return { ...cursor, pendingSeq: null, attempts: 0 };
  }

  /** Says what is on its way, so that a successor sends just that. If it sent a newer Task, this one could undo it. */
  private async begin(delivery: Delivery, cursor: Cursor, batch: NotificationBatch, index: number): Promise<boolean> {
    if (index > 0 || batch.canBeRemade) return this.keep(delivery, cursor);
    if (delivery.webhook.hasUnsent) return delivery.isHeld();
    return this.keep(delivery, { ...cursor, unsent: storedForm(batch.notifications) });
  }

  private async keep({ webhook, isHeld }: Delivery, write: CursorWrite): Promise<boolean> {
    return (await this.store.save(webhook, { keep: true, ...write })) !== undefined && isHeld();
  }

  private async afterFailure(
    delivery: Delivery,
    cursor: CursorWrite,
    { status, retryAfter, message }: DeliveryFailure,
  ): Promise<CursorWrite> {
    const write = { ...cursor, attempts: cursor.attempts + 1, error: message };
    if (status === 410) return this.giveUp(delivery, write, 'gone');
    const failingForMs = cursor.attempts > 0 ? delivery.webhook.failingForMs : 0;
    const delayMs = retryDelayMs({ attempts: write.attempts, failingForMs, retryAfter }, this.settings.push);
    return delayMs === undefined ? this.giveUp(delivery, write) : { ...write, delayMs };
  }

  private async giveUp(
    { webhook, url }: Delivery,
    write: CursorWrite,
    stop: CursorWrite['stop'] = 'given-up',
  ): Promise<CursorWrite> {
    const task = await this.reader.head(webhook.taskKey);
    // Only the origin, since the rest of a webhook's URL is often its secret.
    if (task)
      this.logger.warn(`Gave up notifying ${url.origin}: ${labelOf(task)} error=${JSON.stringify(write.error)}`);
    return { ...write, stop };
  }
}

function cursorOf({ deliveredSeq, pendingSeq, attempts }: Cursor): Cursor {
  return { deliveredSeq, pendingSeq, attempts };
}
