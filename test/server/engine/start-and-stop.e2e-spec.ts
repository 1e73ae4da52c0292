import { expect, it } from 'vitest';
import {
  Global,
  Injectable,
  Module,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { A2aService, TaskState } from 'nest-a2a';
import { setTimeout as sleep } from 'node:timers/promises';
import { skill, startApp } from '../../support/app.js';

it("lets a running skill finish before any of the application's providers stops, whichever module has it", async () => {
  const events: string[] = [];

  @Injectable()
  class Resource implements OnModuleInit, OnModuleDestroy {
    onModuleInit() {
      events.push('opened');
    }

    onModuleDestroy() {
      events.push('closed');
    }
  }

  @Module({ providers: [Resource] })
  class FeatureModule {}

  @Global()
  @Module({ providers: [Resource, { provide: 'user of the agent', inject: [A2aService], useFactory: () => ({}) }] })
  class SharedModule {}

  const slow = skill('slow', () => sleep(200).then(() => void events.push('finished')));
  const agent = await startApp({
    imports: [FeatureModule, SharedModule],
    providers: [Resource, slow],
    options: { shutdownGraceMs: 30_000 },
  });
  await agent.rpc.start('go');
  await agent.close();
  expect(events).toEqual(['opened', 'opened', 'opened', 'finished', 'closed', 'closed', 'closed']);
});

it('runs a durable task that a bootstrap hook waits for, whichever module has it', async () => {
  const states: TaskState[] = [];

  @Injectable()
  class Seeder implements OnApplicationBootstrap {
    constructor(private readonly a2a: A2aService) {}

    async onApplicationBootstrap() {
      const task = await this.a2a.asHost().send('seed');
      states.push(task.status.state);
    }
  }

  @Module({ providers: [Seeder] })
  class FeatureModule {}

  @Global()
  @Module({ providers: [Seeder] })
  class SharedModule {}

  const seed = skill('seed', () => 'done', { durable: true });
  const agent = await startApp({ imports: [FeatureModule, SharedModule], providers: [Seeder, seed] });
  await agent.close();
  expect(states).toEqual([TaskState.Completed, TaskState.Completed, TaskState.Completed]);
});
