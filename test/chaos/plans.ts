import { CALLERS, type Plan } from './evidence.js';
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
