import type { Webhook } from '../../storage/entities/webhook.entity.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';

/** A webhook that came with a message, and has been checked. */
export interface InlineWebhook {
  /** What to store in the commit that begins the message's turn. */
  rowFor(task: TaskHead): Webhook;
  /** Called after that commit. */
  start(task: TaskHead): void;
  /** For a repeated message, which begins no turn. */
  addTo(task: TaskHead): Promise<void>;
}
