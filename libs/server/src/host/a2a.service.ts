import { Inject, Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent.registry.js';
import { callerOf, ownerOf, type Caller, type Identity } from '../auth/caller.js';
import { Housekeeper } from '../cluster/housekeeper.js';
import { Lifecycle } from '../lifecycle.js';
import { SETTINGS, type Settings } from '../options/module.options.js';
import { Conversations } from '../tasks/conversations.js';
import { TaskService } from '../tasks/task.service.js';
import { TaskClient, type Engine } from './task-client.js';

export interface ClientOptions {
  /** The id of the agent, where it is not the default one. */
  agent?: string;
}

/** Lets the application's own code work with tasks. Every call says on whose behalf it is made. */
@Injectable()
export class A2aService {
  private readonly engine: Engine;

  constructor(
    @Inject(SETTINGS) { limits }: Settings,
    private readonly registry: AgentRegistry,
    private readonly housekeeper: Housekeeper,
    lifecycle: Lifecycle,
    tasks: TaskService,
    conversations: Conversations,
  ) {
    this.engine = { tasks, conversations, limits, ready: () => lifecycle.ready() };
  }

  /** Acts as a caller, and so sees only that caller's tasks. */
  as(caller: string | Identity, options?: ClientOptions): TaskClient {
    return this.clientFor(callerOf(typeof caller === 'string' ? { id: caller } : caller), options);
  }

  /** Acts as the application, which sees every task. A skill finds `actor` in `task.answer.from`. */
  asHost(actor: string | Identity = 'host', options?: ClientOptions): TaskClient {
    return this.clientFor({ ...callerOf(typeof actor === 'string' ? { id: actor } : actor), kind: 'host' }, options);
  }

  /** Deletes a caller's tasks in every agent, stops those that are running, and returns how many there were. */
  async deleteCallerData(callerId: string): Promise<number> {
    await this.engine.ready();
    return this.housekeeper.deleteTasksOf(ownerOf(callerOf({ id: callerId })));
  }

  private clientFor(caller: Caller, { agent: id }: ClientOptions = {}): TaskClient {
    const agent = id === undefined ? this.registry.defaultAgent : this.registry.agents.get(id);
    if (!agent) throw new Error(`There is no agent with the id "${id}"`);
    return new TaskClient(this.engine, { agent, caller, version: '1.0' });
  }
}
