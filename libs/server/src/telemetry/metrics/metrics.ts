import { Injectable } from '@nestjs/common';
import type { AbstractHttpAdapter } from '@nestjs/core';
import { callerErrorOf } from '../../bindings/caller-error.js';
import { HttpExchange, type AppRequest, type AppResponse } from '../../bindings/http/http-exchange.js';
import { Activities } from '../../concurrency/activities.js';
import { Admission } from '../../engine/intake/admission.js';
import type { MetricsRegistry } from '../../options/interfaces/metrics-options.interface.js';
import { importWithPeers } from '../../options/optional-peers.js';
import { Commits } from '../../storage/tasks/commits.js';
import type { Activity } from '../activity.js';
import { TelemetrySettings } from '../telemetry.settings.js';
import type { Instruments } from './instruments.js';
import { otelInstruments } from './otel.instruments.js';
import { StateGauges } from './state.gauges.js';
import { WorkMetrics } from './work.metrics.js';

/** Declares the metrics to each library that is in use, and serves those of Prometheus. */
@Injectable()
export class Metrics {
  private registry?: MetricsRegistry;

  constructor(
    private readonly settings: TelemetrySettings,
    private readonly activities: Activities<Activity>,
    private readonly commits: Commits,
    private readonly admission: Admission,
    private readonly gauges: StateGauges,
  ) {}

  async attachPrometheus(): Promise<void> {
    const { metrics } = this.settings;
    if (!metrics) return;
    const { newRegistry, prometheusInstruments } = await importWithPeers(
      'The metrics option',
      { 'prom-client': 15 },
      () => import('./prometheus.instruments.js'),
    );
    this.attach(prometheusInstruments((this.registry = metrics.registry ?? newRegistry())));
  }

  attachOpenTelemetry(): void {
    const instruments = otelInstruments();
    if (instruments) this.attach(instruments);
  }

  /** In every role. It is no controller, so a scraper meets no guard and no global prefix. */
  serve(adapter: AbstractHttpAdapter): void {
    const path = this.settings.metrics?.path;
    if (path)
      adapter.get(path, (request: AppRequest, response: AppResponse) => this.send(new HttpExchange(request, response)));
  }

  private attach(instruments: Instruments): void {
    this.activities.observe(new WorkMetrics(instruments, this.commits, this.admission).observer);
    this.gauges.declare(instruments);
  }

  private async send(exchange: HttpExchange): Promise<void> {
    try {
      const registry = this.registry!;
      const text = await registry.metrics();
      exchange.writeHead(200, { 'content-type': registry.contentType, 'cache-control': 'no-store' }).end(text);
    } catch (error) {
      exchange.sendJson(500, { message: callerErrorOf(error).message });
    }
  }
}
