import { Module, type DynamicModule, type OnApplicationShutdown } from '@nestjs/common';
import type { A2aModuleOptions } from 'nest-a2a';
import { setTimeout as sleep } from 'node:timers/promises';
import { requirePackages } from '../packages.js';
import { exportsOtlp } from './otlp-settings.js';

/** How long shutdown waits for a collector that may be away. */
const FLUSH_MS = 2000;

type Metrics = A2aModuleOptions['metrics'];

/** What the standalone server adds to the library's metrics and traces: somewhere for them to go. */
@Module({})
export class TelemetryModule {
  /** To be called before the application is created, which looks for OpenTelemetry once, as it starts. */
  static async start({ metrics }: { metrics?: Metrics }): Promise<{ module: DynamicModule; metrics: Metrics }> {
    const flush = exportsOtlp() ? (await import('./otlp-export.js')).startOtlpExport() : undefined;
    const flusher: OnApplicationShutdown = {
      onApplicationShutdown: () => flush && Promise.race([flush(), sleep(FLUSH_MS, undefined, { ref: false })]),
    };
    const module = { module: TelemetryModule, providers: [{ provide: 'flusher', useValue: flusher }] };
    return { module, metrics: metrics && (await withProcessMetrics(metrics === true ? undefined : metrics.path)) };
  }
}

async function withProcessMetrics(path = '/metrics'): Promise<Metrics> {
  requirePackages('serve', ['prometheus']);
  const { collectDefaultMetrics, register } = await import('prom-client');
  collectDefaultMetrics();
  return { registry: register, path };
}
