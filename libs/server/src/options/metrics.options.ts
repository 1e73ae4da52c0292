import { z } from 'zod';

/** A `Registry` of prom-client, whose own types an app without that package could not compile. */
export interface MetricsRegistry {
  readonly contentType: string;
  registerMetric(metric: never): void;
  metrics(): Promise<string>;
}

const registry = z.custom<MetricsRegistry>(
  (value) => typeof (value as Partial<MetricsRegistry> | null)?.registerMetric === 'function',
  'must be a Registry of prom-client',
);

const detailed = z.strictObject({
  /** The app's own, which the app then serves unless `path` is set too. */
  registry: registry.optional(),
  /** Where the metrics are served, from the server's root. */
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
