/** A `Registry` of prom-client, whose own types an app without that package could not compile. */
export interface MetricsRegistry {
  readonly contentType: string;
  registerMetric(metric: never): void;
  metrics(): Promise<string>;
}

export interface MetricsOptions {
  /** The app's registry, which the app then serves unless `path` is set too. @default one of the module's own */
  registry?: MetricsRegistry;
  /** Where the metrics are served, from the server's root. @default '/metrics' */
  path?: string;
}
