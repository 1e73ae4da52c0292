import { A2aError } from '@a2a/protocol';
import { Injectable, Logger } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import { callerOf } from '../../auth/caller.js';
import type { Hold } from '../../concurrency/hold.js';
import { TaskService } from '../../engine/intake/task.service.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { WebhookDeliveries } from '../../webhooks/webhook-deliveries.js';

/** What an operator can change. Each change is logged with the operator's name. */
@Injectable()
export class OperatorActions {
  private readonly logger = new Logger('A2aConsole');

  constructor(
    private readonly tasks: TaskService,
    private readonly deliveries: WebhookDeliveries,
    private readonly registry: AgentRegistry,
    private readonly reader: TaskReader,
  ) {}

  async cancel(operator: string, key: string, memory: Hold): Promise<void> {
    const task = await this.reader.head(key);
    const agent = task && this.registry.agents.get(task.agent);
    if (!agent) throw A2aError.taskNotFound(key);
    await this.tasks.cancel(
      { agent, caller: { ...callerOf({ id: operator }), kind: 'host' }, version: '1.0', memory },
      { id: key },
    );
    this.logger.log(`${JSON.stringify(operator)} canceled task ${key}`);
  }

  async retryDelivery(operator: string, id: string): Promise<void> {
    if (!(await this.deliveries.retry(id))) {
      throw new A2aError('UNSUPPORTED_OPERATION', 'No failing delivery has this id');
    }
    this.logger.log(`${JSON.stringify(operator)} retried delivery ${id}`);
  }
}
