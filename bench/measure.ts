import { setTimeout as sleep } from 'node:timers/promises';

/** One request, with its reply checked. It resolves to the number of things it got done, where that is not one. */
export type Work = () => Promise<number | void>;

export interface Comparison {
  callers: number;
  rounds?: number;
  /** Runs between the warm-up and the rounds. */
  afterWarmUp?(): Promise<unknown>;
}

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const ROUND_SECONDS = Number(process.env.BENCH_SECONDS ?? 1.5);

/** Work per second, from callers who each send their next request when the last is answered. */
export async function rateOf(work: Work, callers: number, seconds = ROUND_SECONDS): Promise<number> {
  const start = performance.now();
  let done = 0;
  await inParallel(callers, async () => {
    do {
      const count = (await work()) ?? 1;
      done += count;
    } while (performance.now() - start < seconds * 1000);
  });
  return done / ((performance.now() - start) / 1000);
}

/** Each contender's median rate over rounds in which they take turns, so that the machine's moods fall on all alike. */
export async function compareRates<Name extends string>(
  contenders: Record<Name, Work>,
  comparison: Comparison,
): Promise<Record<Name, number>> {
  const { callers, rounds } = comparison;
  for (const work of Object.values<Work>(contenders)) await rateOf(work, callers, 2 * ROUND_SECONDS);
  await comparison.afterWarmUp?.();
  return medians(contenders, (work) => rateOf(work, callers), rounds);
}

export async function medians<Name extends string, Contender>(
  contenders: Record<Name, Contender>,
  measure: (contender: Contender) => Promise<number>,
  rounds = ROUNDS,
): Promise<Record<Name, number>> {
  const entries = Object.entries<Contender>(contenders);
  const samples = entries.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, [, contender]] of entries.entries()) samples[index].push(await measure(contender));
  }
  return Object.fromEntries(entries.map(([name], index) => [name, median(samples[index])])) as Record<Name, number>;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function p99(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.99)];
}

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function inParallel<T>(count: number, work: (index: number) => Promise<T>): Promise<T[]> {
  return Promise.all(Array.from({ length: count }, (_, index) => work(index)));
}

/** Starts work at a fixed rate, however slowly it is answered, and waits for all of it. */
export async function atRate(perSecond: number, seconds: number, work: () => Promise<unknown>): Promise<void> {
  const start = performance.now();
  let [started, pending] = [0, 0];
  let failure: unknown;
  while (!failure && (started < perSecond * seconds || pending > 0)) {
    const due = perSecond * Math.min(seconds, (performance.now() - start) / 1000);
    for (; started < due; started++, pending++) {
      void work()
        .catch((error: unknown) => (failure = error))
        .finally(() => pending--);
    }
    await sleep(5);
  }
  if (failure) throw failure;
}

/** Does `count` pieces of work, 64 at a time. */
export async function times(count: number, work: () => Promise<unknown>): Promise<void> {
  await inParallel(64, async () => {
    while (count-- > 0) await work();
  });
}
