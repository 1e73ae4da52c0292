import { ArtifactFold, DIALECTS, eventOf, type TaskChange } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { Webhook } from '../../storage/entities/webhook.entity.js';
import { derivedKey } from '../../storage/keys.js';
import { LogReader } from '../../storage/tasks/log.reader.js';
import { idOf, type TaskHead } from '../../storage/tasks/task-record.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { TaskViews } from '../../storage/tasks/task.views.js';
import { WebhookSettings } from '../webhooks.settings.js';
import { formOf } from './notification-form.js';

const UNCOUNTED = { take: async () => {}, tryTake: () => true, give: () => {} };

/** Chunks are merged up to about this size, which the default body limits of web frameworks let through. */
const MERGED_BYTES = 48 * 1024;

export interface Notification {
  /** The same for the same body. */
  id: string;
  taskId: string;
  body: string;
  /** The time of the status that it carries. */
  statusAt?: string;
}

/** What tells a receiver of a range of events. It may be nothing. */
export interface NotificationBatch {
  lastSeq: number;
  notifications: Notification[];
  /** Whether the receiver adds it to what it has. If it were sent again with a longer range, text would be doubled. */
  isIncrement?: boolean;
}

/** Turns a task's log into notifications. The same range always gives the same ones. */
@Injectable()
export class Notifications {
  constructor(
    private readonly settings: WebhookSettings,
    private readonly reader: TaskReader,
    private readonly log: LogReader,
    private readonly views: TaskViews,
  ) {}

  /** What follows event `after`, as far as one read goes. The first batch ends at `pendingSeq`, if that is given. */
  async *after(webhook: Webhook, after: number, pendingSeq: number | null): AsyncGenerator<NotificationBatch> {
    const page = after > 0 ? await this.log.page(webhook.taskKey, after, UNCOUNTED) : undefined;
    if (page?.taskSeq === after) return;
    const changes = page?.changes ?? [];
    if (changes.length > 0 && !formOf(webhook.dialect).wholeTask) {
      const task = await this.reader.head(webhook.taskKey);
      if (task) yield* this.increments(webhook, task, after, changes, pendingSeq);
    } else if (changes.length > 0 && changes.every((change) => 'artifact' in change)) {
      // The whole Task for every chunk would grow with the square of the output.
      yield { lastSeq: after + changes.length, notifications: [] };
    } else {
      yield* this.snapshot(webhook);
    }
  }

  private async *snapshot({ key, taskKey, dialect }: Webhook): AsyncGenerator<NotificationBatch> {
    const record = await this.reader.record(taskKey, UNCOUNTED);
    if (!record) return;
    const { includeHistory, includeArtifacts } = this.settings.push;
    const task = await this.views.current(record, UNCOUNTED, {
      historyLength: includeHistory ? undefined : 0,
      includeArtifacts,
    });
    const { stringify, wholeTask } = formOf(dialect);
    const body = stringify(wholeTask ? DIALECTS[dialect].write.get!(task) : { task });
    yield {
      lastSeq: record.seq,
      notifications: [{ id: derivedKey(key, `${record.seq}`), taskId: task.id, body, statusAt: task.status.timestamp }],
    };
  }

  private *increments(
    { key }: Webhook,
    task: TaskHead,
    after: number,
    changes: TaskChange[],
    pendingSeq: number | null,
  ): Generator<NotificationBatch> {
    const taskId = idOf(task);
    for (let start = 0, end; start < changes.length; start = end) {
      end = start === 0 && pendingSeq ? pendingSeq - after : endOfRange(changes, start);
      const lastSeq = after + end;
      const notifications = merged(changes.slice(start, end))
        .filter((change) => 'status' in change || this.settings.push.includeArtifacts)
        .map((change, index) => ({
          id: derivedKey(key, `${lastSeq}`, `${index}`),
          taskId,
          body: JSON.stringify(eventOf(taskId, task.contextId, change)),
          statusAt: 'status' in change ? change.status.timestamp : undefined,
        }));
      yield { lastSeq, notifications, isIncrement: notifications.length > 0 };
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
