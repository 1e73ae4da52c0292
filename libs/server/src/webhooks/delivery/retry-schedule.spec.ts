import { afterEach, describe, expect, it, vi } from 'vitest';
import { pushOptions } from '../../options/push.options.js';
import { retryDelayMs } from './retry-schedule.js';

const DEFAULTS = pushOptions.parse({});
const first = (retryAfter?: string) => retryDelayMs({ attempts: 1, failingForMs: 0, retryAfter }, DEFAULTS);

describe('retryDelayMs', () => {
  afterEach(() => void vi.useRealTimers());

  it('backs off from about a second, for a day in all', () => {
    const delays: number[] = [];
    let failingForMs = 0;
    for (let delay; (delay = retryDelayMs({ attempts: delays.length + 1, failingForMs }, DEFAULTS));) {
      delays.push(delay);
      failingForMs += delay;
    }
    expect(Math.abs(delays[0] - 1000)).toBeLessThanOrEqual(250);
    expect(Math.max(...delays)).toBeLessThanOrEqual(1.25 * 3_600_000);
    expect(delays.length).toBeLessThan(45);
    expect(failingForMs).toBe(86_400_000);
  });

  it('spreads the retries of failures that came together', () => {
    expect(new Set(Array.from({ length: 100 }, () => first())).size).toBeGreaterThan(10);
  });

  it('honours Retry-After in both of its forms, within the day', () => {
    vi.setSystemTime('2027-01-01T12:00:00Z');
    expect(first('120')).toBe(120_000);
    expect(first('Fri, 01 Jan 2027 12:10:00 GMT')).toBe(600_000);
    expect(first('9'.repeat(400))).toBe(86_400_000);
    for (const useless of ['0', 'soon', '-5']) expect(Math.abs(first(useless)! - 1000)).toBeLessThanOrEqual(250);
  });
});
