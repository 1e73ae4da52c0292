import { ArtifactFold, DIALECTS, eventOf, isTerminal, type TaskChange } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import type { Hold } from '../../concurrency/hold.js';
import { derivedKey } from '../../storage/keys.js';
import { LogReader } from '../../storage/tasks/log.reader.js';
import { idOf, type TaskHead } from '../../storage/tasks/task-record.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { TaskViews } from '../../storage/tasks/task.views.js';
import { WebhookStore, type ClaimedWebhook } from '../webhook.store.js';
import { WebhookSettings } from '../webhooks.settings.js';
import { formOf } from './notification-form.js';
import { restored, type NotificationBatch } from './notification.js';

/** Chunks are merged up to about this size, which the default body limits of web frameworks let through. */
const MERGED_BYTES = 48 * 1024;

/** Turns a task's log into notifications. Within an era, the same range always gives the same ones. */
@Injectable()
export class Notifications {
  constructor(
    private readonly settings: WebhookSettings,
    private readonly store: WebhookStore,
    private readonly reader: TaskReader,
    private readonly log: LogReader,
    private readonly views: TaskViews,
  ) {}

  /** What follows the webhook's cursor, as far as one read goes. The first batch ends at its `pendingSeq`, if any. */
  async next(webhook: ClaimedWebhook, hold: Hold): Promise<NotificationBatch[]> {
    if (webhook.hasUnsent) return this.unsent(webhook, hold);
    const increments = webhook.deliveredSeq > 0 ? await this.fromLog(webhook, hold) : undefined;
    if (increments) return increments;
    hold.give(hold.bytes);
    return this.snapshot(webhook, hold);
  }

  private async unsent(webhook: ClaimedWebhook, hold: Hold): Promise<NotificationBatch[]> {
    const json = await this.store.unsent(webhook, hold);
    return json ? [{ lastSeq: webhook.pendingSeq!, notifications: restored(json), canBeRemade: false }] : [];
  }

  /** Undefined if it takes the whole Task. */
  private async fromLog(webhook: ClaimedWebhook, hold: Hold): Promise<NotificationBatch[] | undefined> {
    const { taskKey, deliveredSeq, dialect } = webhook;
    const page = await this.log.page(taskKey, deliveredSeq, hold);
    if (!page || page.taskSeq <= deliveredSeq) return [];
    const { changes } = page;
    if (changes.length === 0) return undefined;
    if (!formOf(dialect).wholeTask) {
      const task = await this.reader.head(taskKey);
      return task ? [...this.increments(webhook, task, changes)] : [];
    }
    if (changes.some((change) => 'status' in change)) return undefined;
    // The whole Task for every chunk would grow with the square of the output.
    return [{ lastSeq: deliveredSeq + changes.length, notifications: [], canBeRemade: true }];
  }

  private async snapshot({ key, era, taskKey, dialect }: ClaimedWebhook, hold: Hold): Promise<NotificationBatch[]> {
    const { includeHistory, includeArtifacts } = this.settings.push;
    const record = await this.reader.record(taskKey, hold, { includeArtifacts });
    if (!record) return [];
    const historyLength = includeHistory ? undefined : 0;
    const task = await this.views.current(record, hold, { historyLength, includeArtifacts });
    const { stringify, wholeTask } = formOf(dialect);
    const body = Buffer.from(stringify(wholeTask ? DIALECTS[dialect].write.get!(task) : { task }));
    // A process with other options makes another body of the same task.
    const id = derivedKey(key + era, `${record.seq}`, hash('sha256', body));
    const notifications = [{ id, taskId: task.id, body, statusAt: task.status.timestamp }];
    return [{ lastSeq: record.seq, notifications, canBeRemade: isTerminal(record.state) }];
  }

  private *increments(
    { key, era, deliveredSeq, pendingSeq }: ClaimedWebhook,
    task: TaskHead,
    changes: TaskChange[],
  ): Generator<NotificationBatch> {
    const taskId = idOf(task);
    for (let start = 0, end; start < changes.length; start = end) {
      // If it were sent again with a longer range, the receiver would have some text twice.
      end = start === 0 && pendingSeq ? pendingSeq - deliveredSeq : endOfRange(changes, start);
      const lastSeq = deliveredSeq + end;
      const notifications = merged(changes.slice(start, end))
        .filter((change) => 'status' in change || this.settings.push.includeArtifacts)
        .map((change, index) => ({
          id: derivedKey(key + era, `${lastSeq}`, `${index}`),
          taskId,
          body: Buffer.from(JSON.stringify(eventOf(taskId, task.contextId, change))),
          statusAt: 'status' in change ? change.status.timestamp : undefined,
        }));
      yield { lastSeq, notifications, canBeRemade: true };
    }
  }
}

/** A range is one status, or artifact changes in a row. */
function endOfRange(changes: TaskChange[], start: number): number {
  let end = start;
  for (let bytes = 0; end < changes.length; end++) {
    const change = changes[end];
    if ('status' in change || (bytes += JSON.stringify(change.artifact.parts).length) > MERGED_BYTES) break;
  }
  return Math.max(end, start + 1);
}

function merged(range: TaskChange[]): TaskChange[] {
  if (range.length === 1) return range;
  const fold = new ArtifactFold();
  for (const change of range) if ('artifact' in change) fold.add(change);
  return fold.changes;
}
