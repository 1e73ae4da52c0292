import { describe, expect, it } from 'vitest';
import { readFileSync } from 'node:fs';
import { LivenessTimes } from './liveness-times.js';

const times = new LivenessTimes();
const page = readFileSync('docs/durability.md', 'utf8');

/** The seconds that a row of the table of failures names, in milliseconds. */
function promised(failure: string, pattern: RegExp): number[] {
  const row = page.split('\n').find((line) => line.startsWith(`| ${failure}`))!;
  return pattern
    .exec(row)!
    .slice(1)
    .map((seconds) => Number(seconds) * 1000);
}

describe('the liveness times', () => {
  it('are those of every release, which may run beside this one', () => {
    expect(times).toEqual({
      heartbeatMs: 1000,
      shortestSilenceMs: 2500,
      longestSilenceMs: 30_000,
      stallMs: 2000,
      rejoiningMs: 30_000,
      sweepMs: 2000,
      enqueueMarginMs: 2000,
      directSilenceMs: 25_000,
    });
  });

  it.each([
    ['The process is killed', times.shortestSilenceMs],
    ['The process freezes', times.longestSilenceMs],
  ])('find the death within the documented time: %s', (failure, silenceMs) => {
    const [withinMs] = promised(failure, /Within (\d+) s/);
    expect(silenceMs + times.heartbeatMs).toBeLessThan(withinMs);
  });

  it('let a skill block the event loop for the documented time', () => {
    const [blockMs] = promised('A skill blocks', /up to (\d+) s/);
    expect(times.directSilenceMs).toBeGreaterThanOrEqual(blockMs);
    expect(times.longestSilenceMs).toBeGreaterThan(blockMs + times.heartbeatMs + times.stallMs);
  });

  it('enqueue a lost job again after the documented time', () => {
    const [withinMs] = promised('Redis loses its data', /Within (\d+) s/);
    expect(times.enqueueMarginMs + times.sweepMs).toBeLessThan(withinMs);
  });
});
