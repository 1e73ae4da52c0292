import { A2aError } from '@a2a/protocol';
import { Injectable, Logger } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import { A2aService } from '../../service/a2a.service.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';

/** What an operator can change. Each change is logged with the operator's name. */
@Injectable()
export class OperatorActions {
  private readonly logger = new Logger('A2aConsole');

  constructor(
    private readonly a2a: A2aService,
    private readonly registry: AgentRegistry,
    private readonly reader: TaskReader,
  ) {}

  async cancel(operator: string, key: string): Promise<void> {
    const task = await this.reader.head(key);
    if (!task || !this.registry.agents.has(task.agent)) throw A2aError.taskNotFound(key);
    await this.a2a.asHost(operator, { agent: task.agent }).cancel(key);
    this.logger.log(`${JSON.stringify(operator)} canceled task ${key}`);
  }

  async retryDelivery(operator: string, id: string): Promise<void> {
    if (!(await this.a2a.retryDelivery(id))) {
      throw new A2aError('UNSUPPORTED_OPERATION', 'No failing delivery has this id');
    }
    this.logger.log(`${JSON.stringify(operator)} retried delivery ${id}`);
  }
}
