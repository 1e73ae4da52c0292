import type { Provider } from '@nestjs/common';
import { Activities } from './activities.js';
import { MetricsRoutes } from './metrics/metrics.routes.js';
import { StateGauges } from './metrics/state.gauges.js';
import { Observability } from './observability.js';
import { TaskEvents } from './task-events.js';
import { Tracing } from './tracing/tracing.js';

export const OBSERVABILITY_PROVIDERS: Provider[] = [
  Activities,
  MetricsRoutes,
  Observability,
  StateGauges,
  TaskEvents,
  Tracing,
];
