import { stateName } from '@a2a/protocol';
import { Logger, Module, type NestModule, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { AgentsModule } from '../agents/agents.module.js';
import { EngineModule } from '../engine/engine.module.js';
import { TaskEvents } from '../engine/events/task-events.js';
import { StorageModule } from '../storage/storage.module.js';
import { labelOf } from '../storage/tasks/task-label.js';
import { Metrics } from './metrics/metrics.js';
import { StateGauges } from './metrics/state.gauges.js';
import { TelemetrySettings } from './telemetry.settings.js';
import { Tracing } from './tracing.js';

/** Attaches the metrics and log lines that the options ask for, and OpenTelemetry if the app has set it up. */
@Module({
  imports: [AgentsModule, EngineModule, StorageModule],
  providers: [Metrics, StateGauges, TelemetrySettings, Tracing],
})
export class TelemetryModule implements NestModule, OnModuleInit, OnApplicationBootstrap {
  constructor(
    private readonly metrics: Metrics,
    private readonly tracing: Tracing,
    private readonly adapterHost: HttpAdapterHost,
    { logTasks }: TelemetrySettings,
    events: TaskEvents,
  ) {
    if (!logTasks) return;
    const logger = new Logger('A2aTasks');
    events.subscribe(({ type, turn, state }, task) =>
      logger.log(`${type} ${labelOf(task)} turn=${turn} state=${stateName(state)}`),
    );
  }

  configure(): void {
    this.metrics.serve(this.adapterHost.httpAdapter);
  }

  onModuleInit(): Promise<void> {
    return this.metrics.attachPrometheus();
  }

  /** Not before, since the application may set up OpenTelemetry in a hook of its own. */
  onApplicationBootstrap(): void {
    this.metrics.attachOpenTelemetry();
    this.tracing.attach();
  }
}
