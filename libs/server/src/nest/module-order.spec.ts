import { describe, expect, it } from 'vitest';
import { Controller, Global, Module, Post, type Type } from '@nestjs/common';
import { ModulesContainer, NestFactory } from '@nestjs/core';
import { routeFirst, startLastAndStopFirst } from './module-order.js';

describe("what is assumed of Nest's hooks", () => {
  function modules() {
    const events: string[] = [];
    class Recorded {
      onModuleInit = () => void events.push(`start ${this.constructor.name}`);
      onModuleDestroy = () => void events.push(`stop ${this.constructor.name}`);
    }

    @Module({ providers: [{ provide: 'last', useValue: {} }], exports: ['last'] })
    class Last extends Recorded {
      constructor(container: ModulesContainer) {
        super();
        startLastAndStopFirst(Last, container);
      }
    }

    const start = (imports: Type[]) => {
      @Module({ imports })
      class Root extends Recorded {}
      return NestFactory.createApplicationContext(Root, { logger: false, abortOnError: false });
    };
    return { events, Last, start };
  }

  it('they go by distance, and in reverse at shutdown', async () => {
    const { events, Last, start } = modules();
    await (await start([Last])).close();
    expect(events).toEqual(['start Root', 'start Last', 'stop Last', 'stop Root']);
  });

  it('the boot stops when something outranks the distance, as what a global module injects does', async () => {
    const { events, Last, start } = modules();
    @Global()
    @Module({ imports: [Last], providers: [{ provide: 'user', inject: ['last'], useFactory: () => ({}) }] })
    class Shared {}

    await expect(start([Shared])).rejects.toThrow('This release of Nest starts Last before Root');
    expect(events).toEqual([]);
  });
});

it('assumes that Nest registers routes in the order of its container, as it is after configure()', async () => {
  @Controller()
  class CatchAll {
    @Post('*path')
    answer() {
      return 'catch-all';
    }
  }

  @Controller()
  class Own {
    @Post('own')
    answer() {
      return 'own';
    }
  }

  @Module({ controllers: [Own] })
  class Feature {
    constructor(private readonly container: ModulesContainer) {}

    configure() {
      routeFirst(Own, this.container);
    }
  }

  @Module({ imports: [Feature], controllers: [CatchAll] })
  class Root {}

  const app = await NestFactory.create(Root, { logger: false });
  try {
    await app.listen(0, '127.0.0.1');
    const answerTo = async (path: string) => (await fetch((await app.getUrl()) + path, { method: 'POST' })).text();
    expect([await answerTo('/own'), await answerTo('/other')]).toEqual(['own', 'catch-all']);
  } finally {
    await app.close();
  }
});
