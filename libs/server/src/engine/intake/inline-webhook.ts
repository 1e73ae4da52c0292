import type { PushConfig, SendMessageRequest } from '@a2a/protocol';
import type { Webhook } from '../../storage/entities/webhook.entity.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import type { Call } from '../call.js';

/** All that the engine knows of webhooks. */
export interface InlineWebhooks {
  /** Throws if the config that a message carries cannot be taken, before the message has changed anything. */
  vet(call: Call, config: PushConfig, request: SendMessageRequest): Promise<InlineWebhook>;
}

/** A webhook that came with a message, and has been checked. */
export interface InlineWebhook {
  /** What to store in the commit that begins the message's turn. */
  rowFor(task: TaskHead): Webhook;
  /** Called after that commit. */
  start(task: TaskHead): void;
  /** For a repeated message, which begins no turn. */
  addTo(task: TaskHead): Promise<void>;
}
