import { z } from 'zod';
import type { MetricsRegistry } from './interfaces/metrics-options.interface.js';

const registry = z.custom<MetricsRegistry>(
  (value) => typeof (value as Partial<MetricsRegistry> | null)?.registerMetric === 'function',
  'must be a Registry of prom-client',
);

const detailed = z.strictObject({
  registry: registry.optional(),
  path: z
    .string()
    .regex(/^\/[\w\-.~/]*$/, 'must be a plain path, such as /metrics')
    .optional(),
});

export const metricsOptions = z
  .union([z.boolean(), detailed], 'must be true, false or { registry, path }')
  .default(false)
  .transform((given) => {
    if (!given) return undefined;
    const { registry, path } = given === true ? ({} as z.output<typeof detailed>) : given;
    return { registry, path: path ?? (registry ? undefined : '/metrics') };
  });
