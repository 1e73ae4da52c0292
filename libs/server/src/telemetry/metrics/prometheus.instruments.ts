import { Counter, Gauge, Histogram, Registry, type CounterConfiguration } from 'prom-client';
import type { MetricsRegistry } from '../../options/interfaces/metrics-options.interface.js';
import type { Instruments, Metric } from './instruments.js';

export function newRegistry(): MetricsRegistry {
  return new Registry();
}

export function prometheusInstruments(registry: MetricsRegistry): Instruments {
  const configOf = ({ name, help, labels = [] }: Metric): Omit<CounterConfiguration<string>, 'collect'> => ({
    name,
    help,
    labelNames: labels,
    registers: [registry as Registry],
  });
  return {
    counter(metric) {
      const counter = new Counter(configOf(metric));
      return (labels) => counter.inc(labels);
    },
    histogram(metric, buckets) {
      const histogram = new Histogram({ ...configOf(metric), buckets });
      return (labels, value) => histogram.observe(labels, value);
    },
    gauge(metric, read) {
      const gauge: Gauge = new Gauge({
        ...configOf(metric),
        async collect() {
          const readings = await read();
          gauge.reset();
          for (const [value, labels] of readings) gauge.set(labels, value);
        },
      });
    },
  };
}
