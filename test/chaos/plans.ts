import { CALLERS, MIB, type Plan } from './evidence.js';
import type { Random } from './random.js';

export function planTasks(count: number, random: Random): Plan[] {
  return Array.from({ length: count }, (_, index): Plan => {
    const caller = CALLERS[index % CALLERS.length];
    const isCanceled = random.percent(20);
    const work = {
      turns: random.percent(20) ? 3 : 1,
      chunks: random.between(1, isCanceled ? 2 : 6),
      pauseMs: random.pick(isCanceled ? [5, 20, 80] : [0, 5, 20, 80]),
    };
    return {
      number: Math.floor(index / CALLERS.length),
      caller,
      durable: random.percent(60),
      work,
      manner: random.pick(isCanceled ? ['polling', 'streaming'] : ['blocking', 'polling', 'streaming']),
      dropAfter: random.percent(30) ? random.between(2, 6) : undefined,
      // Around the end of the first turn, so that many cancels race with a write.
      cancelAfterMs: isCanceled ? random.between(0, work.chunks * work.pauseMs) : undefined,
      hasWebhook: random.percent(25),
      snoop: random.percent(10) ? random.pick(CALLERS.filter((other) => other !== caller)) : undefined,
    };
  });
}

/** Large tasks come in runs, since it takes several at once to use up a process's memory. */
const RUN = { every: 250, length: 16, percent: 50 };
/** A smaller response may fit in the sockets' buffers, and then the agent never sees its reader stall. */
const STALLS_FROM_BYTES = 8 * MIB;

export interface Burdens {
  /** The sizes that large tasks are drawn from. */
  sizes: number[];
  /** The share of tasks that take seconds, and so run from before the commits that a failover loses until after. */
  slowPercent: number;
}

export function burdened(plans: Plan[], { sizes, slowPercent }: Burdens, random: Random): Plan[] {
  let runStart = 0;
  return plans.map((plan, index) => {
    if (index % RUN.every === 0) runStart = index + random.between(0, RUN.every - RUN.length);
    if (random.percent(index >= runStart && index < runStart + RUN.length ? RUN.percent : 1)) {
      const bulkBytes = random.pick(sizes);
      if (bulkBytes < STALLS_FROM_BYTES) return { ...plan, bulkBytes };
      // Each resumed stream opens with the whole task, so one of this size is not dropped every few events as well.
      return { ...plan, bulkBytes, stalls: random.between(1, 2), dropAfter: undefined };
    }
    return random.percent(slowPercent) ? { ...plan, work: { ...plan.work, pauseMs: 800 } } : plan;
  });
}
