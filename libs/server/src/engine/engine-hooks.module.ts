import { Module, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { startLastAndStopFirst } from '../nest/module-order.js';
import { Engine } from './engine.js';
import { EngineModule } from './engine.module.js';

/** Skills use the application's providers, so the engine starts after all of those and drains before any of them stops. */
@Module({ imports: [EngineModule] })
export class EngineHooksModule implements OnModuleInit, OnModuleDestroy {
  constructor(
    private readonly engine: Engine,
    modules: ModulesContainer,
  ) {
    startLastAndStopFirst(EngineHooksModule, modules);
  }

  /** Workers start here, since a bootstrap hook of the application's may wait for a durable task. */
  async onModuleInit(): Promise<void> {
    await this.engine.ready();
    this.engine.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.engine.drain();
  }
}
