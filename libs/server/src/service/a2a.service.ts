import { Injectable } from '@nestjs/common';
import { ApplicationConfig } from '@nestjs/core';
import { AgentRegistry } from '../agents/agent.registry.js';
import { ANONYMOUS, callerOf, ownerOf } from '../auth/caller.js';
import { Conversations } from '../engine/conversations.js';
import type { TaskEventListener } from '../engine/events/task-event.js';
import { TaskEvents } from '../engine/events/task-events.js';
import { TaskService } from '../engine/intake/task.service.js';
import { Housekeeper } from '../engine/retention/housekeeper.js';
import { Engine } from '../engine/engine.js';
import { EngineSettings } from '../engine/engine.settings.js';
import type { Caller, Identity } from '../options/caller.js';
import { serializerOptionsOf } from '../skills/serializer-options.js';
import { MemoryBudget } from '../storage/memory/memory-budget.js';
import { KeyStore, type RotationOptions } from '../storage/secrets/key.store.js';
import { WebhookDeliveries, type DeliveryFilter, type WebhookDelivery } from '../webhooks/webhook-deliveries.js';
import { MessageMemory } from './message-memory.js';
import { TaskClient, type ClientBackend } from './task-client.js';

export interface TaskClientOptions {
  /** The id of the agent. @default the one that `forRoot()` declares */
  agent?: string;
}

/** Lets the application's own code work with tasks. Every call says on whose behalf it is made. */
@Injectable()
export class A2aService {
  private readonly backend: ClientBackend;

  /** @internal */
  constructor(
    { limits }: EngineSettings,
    private readonly registry: AgentRegistry,
    private readonly housekeeper: Housekeeper,
    private readonly deliveries: WebhookDeliveries,
    private readonly keys: KeyStore,
    private readonly events: TaskEvents,
    engine: Engine,
    tasks: TaskService,
    conversations: Conversations,
    budget: MemoryBudget,
    messages: MessageMemory,
    config: ApplicationConfig,
  ) {
    this.backend = {
      tasks,
      conversations,
      budget,
      messages,
      limits,
      serializerOptions: () => serializerOptionsOf([], config.getGlobalInterceptors()),
      ready: () => engine.ready(),
    };
  }

  /** Acts as a caller, and so sees only that caller's tasks. A skill's `task.caller` stays of the kind that it is. */
  as(caller: string | Identity | Caller, options?: TaskClientOptions): TaskClient {
    return this.clientFor({ ...named(caller), kind: kindOf(caller) }, options);
  }

  /** Acts as the application, which sees every task. A skill finds `actor` in `task.answer.from`. */
  asHost(actor: string | Identity = 'host', options?: TaskClientOptions): TaskClient {
    return this.clientFor({ ...named(actor), kind: 'host' }, options);
  }

  /** Deletes a caller's tasks in every agent of this process, stops those that are running, and returns how many there were. */
  async deleteCallerData(callerId: string): Promise<number> {
    await this.backend.ready();
    return this.housekeeper.deleteTasksOf(ownerOf(named(callerId)));
  }

  /** Tells `listener` of each lifecycle event that this process commits, until the returned function is called. */
  onTaskEvent(listener: TaskEventListener): () => void {
    return this.events.listen(listener);
  }

  /** Where each push config stands, across callers and newest first. Those that gave up have the state `failed`. */
  async listDeliveries(filter?: DeliveryFilter): Promise<WebhookDelivery[]> {
    await this.backend.ready();
    return this.deliveries.list(filter);
  }

  /** Tries a failed or retrying delivery now, from where it stopped. False if there is no such delivery. */
  async retryDelivery(id: string): Promise<boolean> {
    await this.backend.ready();
    return this.deliveries.retry(id);
  }

  /** Replaces the generated signing keys, for every replica. */
  async rotateSigningKeys(options?: RotationOptions): Promise<void> {
    await this.backend.ready();
    await this.keys.rotate(options);
  }

  private clientFor(caller: Caller, { agent: id }: TaskClientOptions = {}): TaskClient {
    const agent = id === undefined ? this.registry.defaultAgent : this.registry.agents.get(id);
    if (!agent) throw new Error(`There is no agent with the id "${id}"`);
    return new TaskClient(this.backend, { agent, caller });
  }
}

/** Only a whole Caller can be the host, since a user of the application's may have a `kind` of its own. */
function kindOf(who: string | Identity | Caller): Caller['kind'] {
  if (typeof who === 'string' || !('kind' in who) || (who.kind !== 'host' && who.kind !== 'anonymous'))
    return 'identified';
  const fields = Object.keys(who);
  if (!fields.every((field) => field in ANONYMOUS)) return 'identified';
  if (fields.length === Object.keys(ANONYMOUS).length) return who.kind;
  throw new TypeError(
    `as() was given part of a caller of the kind "${who.kind}". Give it all of task.caller, or just an id`,
  );
}

function named(who: string | Identity): Caller {
  try {
    return callerOf(typeof who === 'string' ? { id: who } : who);
  } catch {
    throw new TypeError('A2aService needs an id of 1 to 256 characters for whoever it acts as');
  }
}
