import { Inject, Injectable } from '@nestjs/common';
import { importWithPeers } from '../options/optional-peers.js';
import { SETTINGS, type Settings } from '../options/module.options.js';
import { Commits } from '../storage/tasks/commits.js';
import { Activities } from '../concurrency/activities.js';
import type { Instruments } from './metrics/instruments.js';
import type { MetricsRegistry } from '../options/metrics.options.js';
import { otelInstruments } from './metrics/otel.instruments.js';
import { StateGauges } from './metrics/state.gauges.js';
import { WorkMetrics } from './metrics/work.metrics.js';
import { TaskEvents } from '../engine/events/task-events.js';
import { Tracing } from './tracing.js';

/** Attaches what the options ask for and what the host has set up for OpenTelemetry, and nothing else. */
@Injectable()
export class Observability {
  registry?: MetricsRegistry;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly activities: Activities,
    private readonly commits: Commits,
    private readonly events: TaskEvents,
    private readonly gauges: StateGauges,
    private readonly tracing: Tracing,
  ) {}

  async start(): Promise<void> {
    if (this.settings.logTasks) this.events.logEach();
    for (const instruments of [await this.prometheus(), otelInstruments()]) {
      if (!instruments) continue;
      this.activities.observe(new WorkMetrics(instruments, this.commits).observer);
      this.gauges.declare(instruments);
    }
    this.tracing.attachTo(this.activities);
  }

  private async prometheus(): Promise<Instruments | undefined> {
    const { metrics } = this.settings;
    if (!metrics) return undefined;
    const { newRegistry, prometheusInstruments } = await importWithPeers(
      'The metrics option',
      { 'prom-client': 15 },
      () => import('./metrics/prometheus.instruments.js'),
    );
    return prometheusInstruments((this.registry = metrics.registry ?? newRegistry()));
  }
}
