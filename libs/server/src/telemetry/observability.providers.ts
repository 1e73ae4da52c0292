import type { Provider } from '@nestjs/common';
import { Activities } from '../concurrency/activities.js';
import { MetricsRoutes } from './metrics/metrics.routes.js';
import { StateGauges } from './metrics/state.gauges.js';
import { Observability } from './telemetry.module.js';
import { TaskEvents } from '../engine/events/task-events.js';
import { Tracing } from './tracing.js';

export const OBSERVABILITY_PROVIDERS: Provider[] = [
  Activities,
  MetricsRoutes,
  Observability,
  StateGauges,
  TaskEvents,
  Tracing,
];
