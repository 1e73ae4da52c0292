import { TaskState } from '@a2a/protocol';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { BullModule, getQueueToken, InjectQueue, Processor, WorkerHost } from '@nestjs/bullmq';
import { Injectable, Module, type OnModuleInit } from '@nestjs/common';
import { Queue, type Job } from 'bullmq';
import { Redis } from 'ioredis';
import { A2aHealthIndicator, A2aModule } from 'nest-a2a';
import { Queues } from '../../../libs/server/src/storage/queues/queues.js';
import { skill, startApp } from '../../support/app.js';
import {
  createDatabase,
  createEmbeddedStorage,
  createRedis,
  hasPostgres,
  hasRedis,
  outputOf,
  skipUnless,
  until,
  type TestRedis,
} from '../../support/index.js';
import { SETUPS, startAppOn } from '../../support/fleet/backends.js';

const audit = skill('audit', () => 'audited', { durable: true });

@Injectable()
class Backlog {
  constructor(@InjectQueue('audit') readonly queue: Queue) {}

  size(): Promise<number> {
    return this.queue.getWaitingCount();
  }
}

@Injectable()
class EarlyUser implements OnModuleInit {
  constructor(private readonly backlog: Backlog) {}

  async onModuleInit() {
    await this.backlog.queue.pause();
  }
}

describe("a skill's queue", () => {
  it.each(SETUPS)('can be injected, even for a start-up hook (%s)', async (where) => {
    const agent = await startAppOn(where, {
      imports: [A2aModule.registerQueue({ skill: 'audit' })],
      providers: [audit, Backlog, EarlyUser],
    });
    try {
      const backlog = agent.app.get(Backlog);
      const { id } = await agent.rpc.start('');
      await until(async () => (await backlog.size()) === 1);
      expect(backlog.queue).toBeInstanceOf(Queue);
      expect([backlog.queue.name, backlog.queue.metaValues.version]).toEqual([
        'a2a.default.audit',
        expect.stringMatching(/^bullmq/),
      ]);
      expect((await backlog.queue.getWaiting()).map(({ data }) => data.key)).toEqual([id]);
      await backlog.queue.resume();
      await agent.rpc.untilState(id, TaskState.Completed);
    } finally {
      await agent.close();
    }
  });

  it('can be registered by several modules, each of which gets its own', async () => {
    const featureFor = (id: string) => {
      @Module({
        imports: [A2aModule.registerQueue({ skill: id, name: 'work' })],
        providers: [{ provide: id, useExisting: getQueueToken('work') }],
      })
      class Feature {}
      return Feature;
    };
    const agent = await startApp({
      imports: ['audit', 'report'].map(featureFor),
      providers: [audit, skill('report', () => '', { durable: true })],
    });
    try {
      expect(['audit', 'report'].map((id) => agent.app.get<Queue>(id).name)).toEqual([
        'a2a.default.audit',
        'a2a.default.report',
      ]);
    } finally {
      await agent.close();
    }
  });

  it('must be that of a durable skill', async () => {
    const imports = [A2aModule.registerQueue({ skill: 'plain', name: 'audit' })];
    await expect(startApp({ imports, providers: [skill('plain', () => ''), Backlog] })).rejects.toThrow(
      'names "plain", which is no durable skill',
    );
  });
});

@Processor('mail')
class Mailer extends WorkerHost {
  readonly sent: string[] = [];

  async process({ data }: Job<string>) {
    this.sent.push(data);
  }
}

skipUnless(hasRedis && hasPostgres, describe)("the host's BullModule", () => {
  let server: TestRedis;
  let client: Redis;
  beforeAll(async () => {
    server = await createRedis();
    client = new Redis(server.url);
  });
  afterAll(() => (client.disconnect(), server.remove()));

  it.each([
    ['lends its connection', undefined, 'redis'],
    ['is passed over if asked', false as const, 'postgres'],
  ])('%s, and its own queues stay on it', async (_name, redis, backend) => {
    const { host, port, db } = client.options;
    const prefix = `host-${backend}`;
    const { app, rpc, close } = await startApp({
      imports: [
        BullModule.forRoot({ connection: { host, port, db }, prefix }),
        BullModule.registerQueue({ name: 'mail' }),
      ],
      providers: [audit, Mailer],
      options: { redis },
    });
    try {
      expect(await app.get(A2aHealthIndicator).queue()).toEqual({ queue: { status: 'up', backend } });
      expect(outputOf(await rpc.send(''))).toBe('audited');
      await app.get<Queue>(getQueueToken('mail')).add('welcome', 'hello');
      await until(() => app.get(Mailer).sent.includes('hello'));
      expect(new Set((await client.keys(`${prefix}:*`)).map((key) => key.split(':')[1]))).toEqual(new Set(['mail']));
    } finally {
      await close();
    }
  });

  it('may have an ioredis client that no worker could use, which stays open', async () => {
    const agent = await startApp({ imports: [BullModule.forRoot({ connection: client })], providers: [audit] });
    try {
      expect(await agent.app.get(A2aHealthIndicator).queue()).toEqual({ queue: { status: 'up', backend: 'redis' } });
      expect(outputOf(await agent.rpc.send(''))).toBe('audited');
    } finally {
      await agent.close();
    }
    expect(await client.ping()).toBe('PONG');
  });

  it('shares Redis with an agent on another database, and neither takes the jobs of the other', async () => {
    const createEmpty = async () => (hasPostgres ? createDatabase() : createEmbeddedStorage());
    const storages = await Promise.all([createEmpty(), createEmpty()]);
    const agents = await Promise.all(
      ['one', 'two'].map((name, index) =>
        startApp({
          storage: storages[index],
          providers: [skill('audit', () => name, { durable: true })],
          options: { redis: server.url },
        }),
      ),
    );
    try {
      const prefixes = agents.map(({ app }) => app.get(Queues).queue('a2a.default.audit').opts.prefix);
      expect(prefixes[0]).not.toBe(prefixes[1]);
      expect((await Promise.all(agents.map(({ rpc }) => rpc.send('')))).map(outputOf)).toEqual(['one', 'two']);
    } finally {
      await Promise.all(agents.map((agent) => agent.close()));
      await Promise.all(storages.map((storage) => storage.remove()));
    }
  });
});
