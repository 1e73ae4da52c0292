import { Logger } from '@nestjs/common';
import { context, metrics, propagation, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { getNumberFromEnv, setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPMetricExporter as JsonMetricExporter } from '@opentelemetry/exporter-metrics-otlp-http';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-proto';
import { OTLPTraceExporter as JsonTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import {
  defaultResource,
  detectResources,
  envDetector,
  hostDetector,
  resourceFromAttributes,
  type Resource,
} from '@opentelemetry/resources';
import { MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
  type Sampler,
} from '@opentelemetry/sdk-trace';
import { randomUUID } from 'node:crypto';
import { UsageError } from '../../exit-code.js';
import { otelSetting, protocolOf } from './otlp-settings.js';

const QUIET_MS = 60_000;

/** Registers OpenTelemetry for this process, and returns a function that sends what is left. */
export function startOtlpExport(): () => Promise<unknown> {
  const resource = defaultResource()
    .merge(resourceFromAttributes({ 'service.name': 'nest-a2a', 'service.instance.id': randomUUID() }))
    .merge(detectResources({ detectors: [hostDetector, envDetector] }));
  reportFailures();
  const providers = [exportTraces(resource), exportMetrics(resource)];
  return () => Promise.allSettled(providers.map(async (provider) => provider?.shutdown()));
}

function exportTraces(resource: Resource): TracerProvider | undefined {
  const protocol = protocolOf('TRACES');
  if (!protocol) return undefined;
  const processor = new BatchSpanProcessor({
    exporter: protocol === 'http/json' ? new JsonTraceExporter() : new OTLPTraceExporter(),
    scheduledDelayMillis: getNumberFromEnv('OTEL_BSP_SCHEDULE_DELAY'),
  });
  const provider = new TracerProvider({ resource, sampler: sampler(), spanProcessors: [processor] });
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  propagation.setGlobalPropagator(new W3CTraceContextPropagator());
  trace.setGlobalTracerProvider(provider);
  return provider;
}

function exportMetrics(resource: Resource): MeterProvider | undefined {
  const protocol = protocolOf('METRICS');
  if (!protocol) return undefined;
  const reader = new PeriodicExportingMetricReader({
    exporter: protocol === 'http/json' ? new JsonMetricExporter() : new OTLPMetricExporter(),
    exportIntervalMillis: getNumberFromEnv('OTEL_METRIC_EXPORT_INTERVAL'),
  });
  const provider = new MeterProvider({ resource, readers: [reader] });
  metrics.setGlobalMeterProvider(provider);
  return provider;
}

function sampler(): Sampler {
  const name = otelSetting('TRACES_SAMPLER') ?? 'parentbased_always_on';
  const [, followsParent, kind] = /^(parentbased_)?(always_on|always_off|traceidratio)$/.exec(name) ?? [];
  if (!kind)
    throw new UsageError(
      'OTEL_TRACES_SAMPLER must be always_on, always_off or traceidratio, with or without parentbased_',
    );
  const ratio =
    kind === 'traceidratio' ? (getNumberFromEnv('OTEL_TRACES_SAMPLER_ARG') ?? 1) : Number(kind === 'always_on');
  const root = new TraceIdRatioBasedSampler(ratio);
  return followsParent ? new ParentBasedSampler({ root }) : root;
}

/** The SDK says nothing of a collector that it cannot reach. */
function reportFailures(): void {
  const logger = new Logger('Telemetry');
  let warnedAt = 0;
  setGlobalErrorHandler((error) => {
    if (Date.now() - warnedAt < QUIET_MS) return;
    warnedAt = Date.now();
    logger.warn(`Could not export telemetry: ${typeof error === 'string' ? error : error.message || error.code}`);
  });
}
