import { Module, type OnApplicationBootstrap, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { startLastAndStopFirst } from '../nest/module-order.js';
import { Engine } from './engine.js';
import { EngineModule } from './engine.module.js';

/** Skills use the application's providers, so the engine starts after all of those and drains before any of them stops. */
@Module({ imports: [EngineModule] })
export class EngineHooksModule implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy {
  constructor(
    private readonly engine: Engine,
    modules: ModulesContainer,
  ) {
    startLastAndStopFirst(EngineHooksModule, modules);
  }

  onModuleInit(): Promise<void> {
    return this.engine.ready();
  }

  onApplicationBootstrap(): void {
    this.engine.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.engine.drain();
  }
}
