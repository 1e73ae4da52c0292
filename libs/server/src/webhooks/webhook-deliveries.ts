import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent.registry.js';
import { Database } from '../storage/database/database.js';
import { isKey } from '../storage/keys.js';
import { ofAgents } from '../storage/sql/scope.sql.js';
import { DeliveryScheduler } from './delivery/delivery.scheduler.js';
import { WebhookSettings } from './webhooks.settings.js';
import { WebhookStore } from './webhook.store.js';

/** Where one push config stands. */
export interface WebhookDelivery {
  /** What `retryDelivery` takes. */
  id: string;
  agent: string;
  taskId: string;
  configId: string;
  url: string;
  /** `delivered` means that the receiver has every event so far, and `failed` that delivery has given up. */
  state: 'pending' | 'delivered' | 'retrying' | 'failed';
  /** Failed attempts in a row. */
  attempts: number;
  error: string | null;
  createdAt: Date;
  failingSince: Date | null;
  nextAttemptAt: Date | null;
}

export interface DeliveryFilter {
  /** Only the deliveries of this task. @default all */
  taskId?: string;
  /** Only those in this state. @default all */
  state?: WebhookDelivery['state'];
  /** The id of the last delivery of the page before. @default none */
  before?: string;
  /** The most that a page holds. @default 100 */
  limit?: number;
}

/** Each condition is written so that a partial index can serve it. */
const STATES: Record<WebhookDelivery['state'], string> = {
  failed: 'w.failing_since IS NOT NULL AND w.stopped_seq IS NOT NULL',
  retrying: 'w.failing_since IS NOT NULL AND w.stopped_seq IS NULL',
  pending: 'NOT w.finished AND w.stopped_seq IS NULL AND w.failing_since IS NULL AND w.delivered_seq < t.seq',
  delivered: 'w.delivered_seq >= t.seq',
};

const listDeliveries = (state?: WebhookDelivery['state']): string => `
  SELECT
    w.key AS id, t.agent, coalesce(t.chosen_id, t.key::text) AS "taskId", w.id AS "configId", w.url,
    CASE ${Object.entries(STATES)
      .map(([name, condition]) => `WHEN ${condition} THEN '${name}'`)
      .join(' ')} END AS state,
    w.attempts, w.error, w.created_at AS "createdAt", w.failing_since AS "failingSince", w.due_at AS "nextAttemptAt"
  FROM a2a.webhook w JOIN a2a.task t ON t.key = w.task_key
  WHERE ($1::text IS NULL OR t.chosen_id = $1 OR t.key = $2::uuid)
    AND ($3::uuid IS NULL OR w.key < $3)
    AND ${ofAgents('$5')}
    AND ${state ? STATES[state] : 'true'}
  ORDER BY w.key DESC
  LIMIT $4`;

const FIND_DELIVERY = `
  SELECT FROM a2a.webhook w JOIN a2a.task t ON t.key = w.task_key WHERE w.key = $1 AND ${ofAgents('$2')}`;

/** The operator's view of the webhooks of this process's agents, across callers. */
@Injectable()
export class WebhookDeliveries {
  /** @internal */
  constructor(
    private readonly settings: WebhookSettings,
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly store: WebhookStore,
    private readonly scheduler: DeliveryScheduler,
  ) {}

  /** Newest config first. */
  list({ taskId, state, before, limit = 100 }: DeliveryFilter = {}): Promise<WebhookDelivery[]> {
    const values = [taskId, taskId && isKey(taskId) ? taskId : null, before, limit, this.registry.ids];
    return this.database.orm((orm) => orm.query(listDeliveries(state), values));
  }

  /** False if there is no such delivery, if it is not failing, or if webhooks are off. */
  async retry(id: string): Promise<boolean> {
    if (!this.settings.push.isEnabled || !isKey(id)) return false;
    const own = await this.database.orm((orm) => orm.query<unknown[]>(FIND_DELIVERY, [id, this.registry.ids]));
    const taskKey = own.length > 0 ? await this.store.revive(id) : undefined;
    if (taskKey) this.scheduler.wake(taskKey);
    return taskKey !== undefined;
  }
}
