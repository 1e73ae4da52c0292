import { expect, it } from '@jest/globals';
import { Global, Injectable, Module, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { A2aService } from 'nest-a2a';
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
