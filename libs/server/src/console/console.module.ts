import { Module, type NestModule } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { AgentsModule } from '../agents/agents.module.js';
import { BindingsModule } from '../bindings/bindings.module.js';
import { EngineModule } from '../engine/engine.module.js';
import { StorageModule } from '../storage/storage.module.js';
import { WebhooksModule } from '../webhooks/webhooks.module.js';
import { ConsoleRoutes } from './console.routes.js';
import { ConsoleSettings } from './console.settings.js';
import { OperatorActions } from './operator/operator.actions.js';
import { TaskInspector } from './operator/task.inspector.js';
import { WorkloadInspector } from './operator/workload.inspector.js';
import { OperatorGate } from './operator/operator.gate.js';

/** The console's page, and what its operator's API needs. */
@Module({
  imports: [AgentsModule, BindingsModule, EngineModule, StorageModule, WebhooksModule],
  providers: [ConsoleRoutes, ConsoleSettings, OperatorActions, OperatorGate, TaskInspector, WorkloadInspector],
  exports: [OperatorActions, OperatorGate, TaskInspector, WorkloadInspector],
})
export class ConsoleModule implements NestModule {
  constructor(
    private readonly routes: ConsoleRoutes,
    private readonly adapterHost: HttpAdapterHost,
  ) {}

  configure(): void {
    this.routes.register(this.adapterHost.httpAdapter);
  }
}
