import { Injectable, Module, type DynamicModule, type OnApplicationBootstrap } from '@nestjs/common';
import { Queue } from 'bullmq';
import { AgentRegistry } from '../agents/agent.registry.js';
import { Engine } from '../engine/engine.js';
import { nestBullmq } from '../nest/optional-peers.js';
import { Queues } from '../storage/queues/queues.js';
import { skillQueueName } from '../storage/queues/task-jobs.js';

export interface SkillQueueOptions {
  /** The id of a durable skill. */
  skill: string;
  /** The id of its agent. @default the default agent */
  agent?: string;
  /** What to give to `@InjectQueue()`. @default the skill's id */
  name?: string;
}

/** Lends the queues of durable skills to the app. @internal */
@Injectable()
export class SkillQueues implements OnApplicationBootstrap {
  private readonly lent: { agent: string; skill: string }[] = [];

  constructor(
    private readonly registry: AgentRegistry,
    private readonly queues: Queues,
    private readonly engine: Engine,
  ) {}

  /** Providers are made before the database is open, so this stands in for the queue. A call that comes early waits. */
  lend({ skill, agent = this.registry.defaultAgent.id }: SkillQueueOptions): Queue {
    this.lent.push({ agent, skill });
    const name = skillQueueName(agent, skill);
    const call = (method: string | symbol, args: unknown[]): unknown => {
      const queue = this.queues.queue(name);
      return Reflect.apply(Reflect.get(queue, method) as () => unknown, queue, args);
    };
    return new Proxy(Object.assign(Object.create(Queue.prototype) as Queue, { name }), {
      get: (blank, member): unknown => {
        const isOpen = this.queues.kind !== undefined;
        const value: unknown = Reflect.get(isOpen ? this.queues.queue(name) : blank, member);
        if (typeof value !== 'function' || member in Object.prototype) return value;
        return (...args: unknown[]) =>
          isOpen ? call(member, args) : this.engine.ready().then(() => call(member, args));
      },
    });
  }

  onApplicationBootstrap(): void {
    for (const { agent, skill } of this.lent) {
      if (this.registry.agents.get(agent)?.skills.get(skill)?.options.durable) continue;
      throw new Error(`A2aModule.registerQueue() names "${skill}", which is no durable skill of the agent "${agent}"`);
    }
  }
}

@Module({})
class QueueTokensModule {
  static async of(registered: SkillQueueOptions[]): Promise<DynamicModule> {
    const bullmq = await nestBullmq();
    if (!bullmq)
      throw new Error('A2aModule.registerQueue() needs @nestjs/bullmq, which could not be loaded. Install it');
    const providers = registered.map((options) => ({
      provide: bullmq.getQueueToken(options.name ?? options.skill),
      inject: [SkillQueues],
      useFactory: (queues: SkillQueues) => queues.lend(options),
    }));
    return { module: QueueTokensModule, providers, exports: providers };
  }
}

/** Made at once, although the tokens come from a package that has yet to load. */
@Module({})
export class SkillQueueModule {
  static of(registered: SkillQueueOptions[]): DynamicModule {
    const tokens = QueueTokensModule.of(registered);
    // Nest reports the failure, when it comes to this module.
    tokens.catch(() => {});
    return {
      module: SkillQueueModule,
      imports: [tokens],
      // An app may have Nest tell modules apart by their contents, in which all promises look alike.
      providers: [{ provide: 'A2A registered queues', useValue: registered }],
      exports: [QueueTokensModule],
    };
  }
}
