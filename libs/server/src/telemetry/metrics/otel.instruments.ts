import { createNoopMeter, metrics } from '@opentelemetry/api';
import type { Instruments } from './instruments.js';

/** Undefined unless the app has registered a meter provider. */
export function otelInstruments(): Instruments | undefined {
  const meter = metrics.getMeter('nest-a2a');
  if (meter === createNoopMeter()) return undefined;
  return {
    counter({ name, help }) {
      const counter = meter.createCounter(name, { description: help });
      return (labels) => counter.add(1, labels);
    },
    histogram({ name, help }, explicitBucketBoundaries) {
      const histogram = meter.createHistogram(name, { description: help, advice: { explicitBucketBoundaries } });
      return (labels, value) => histogram.record(value, labels);
    },
    gauge({ name, help }, read) {
      meter.createObservableGauge(name, { description: help }).addCallback(async (result) => {
        for (const [value, labels] of await read()) result.observe(value, labels);
      });
    },
  };
}
