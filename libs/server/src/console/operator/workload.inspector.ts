import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import { Database } from '../../storage/database/database.js';
import { Queues } from '../../storage/queues/queues.js';
import { READ_QUEUES } from '../../storage/sql/read-queues.sql.js';
import { WebhookDeliveries } from '../../webhooks/webhook-deliveries.js';
import type { DeliveryList, DeliverySummary, ProcessSummary, QueueSummary, Workload } from './operator.contract.js';
import { READ_PROCESSES } from './operator.sql.js';

export interface DeliverySearch {
  /** The id of a task. */
  id?: string;
  state?: DeliverySummary['state'];
  pageToken?: string;
}

const PAGE_SIZE = 50;

/** Reads how the work in the background stands, over every process that serves this one's agents. */
@Injectable()
export class WorkloadInspector {
  constructor(
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly queues: Queues,
    private readonly webhooks: WebhookDeliveries,
  ) {}

  async deliveries({ id, state, pageToken }: DeliverySearch): Promise<DeliveryList> {
    const found = await this.webhooks.list({ taskId: id, state, before: pageToken, limit: PAGE_SIZE + 1 });
    const deliveries = found.slice(0, PAGE_SIZE).map((delivery): DeliverySummary => {
      const { origin, pathname, search } = new URL(delivery.url);
      return {
        id: delivery.id,
        taskId: delivery.taskId,
        url: origin + pathname + (search && '?…'),
        state: delivery.state,
        attempts: delivery.attempts,
        error: delivery.error,
        createdAt: delivery.createdAt.toISOString(),
        nextAttemptAt: delivery.nextAttemptAt?.toISOString(),
      };
    });
    return { deliveries, nextPageToken: found.length > PAGE_SIZE ? deliveries.at(-1)!.id : '' };
  }

  async workers(): Promise<Workload> {
    const { ids } = this.registry;
    const processes = await this.database.orm((manager) => manager.query<ProcessSummary[]>(READ_PROCESSES, [ids]));
    const busy = await this.database.orm((manager) => manager.query<QueueSummary[]>(READ_QUEUES, [ids]));
    const idle = this.registry.skills
      .filter(({ options }) => options.durable)
      .map(({ agentId, id }) => ({ agent: agentId, skill: id, queued: 0, running: 0 }));
    const queues = new Map([...idle, ...busy].map((queue) => [`${queue.agent} ${queue.skill}`, queue]));
    return { backend: this.queues.kind, processes, queues: [...queues.values()] };
  }
}
