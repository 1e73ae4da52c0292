export type Labels = Record<string, string>;
export type Reading = [value: number, labels: Labels];

export interface Metric {
  name: string;
  help: string;
  labels?: string[];
}

/** What a metrics library has to offer, so that each metric is declared once for all of them. */
export interface Instruments {
  counter(metric: Metric): (labels: Labels) => void;
  histogram(metric: Metric, buckets: number[]): (labels: Labels, value: number) => void;
  /** `read` is called whenever the metrics are collected. */
  gauge(metric: Metric, read: () => Reading[] | Promise<Reading[]>): void;
}
