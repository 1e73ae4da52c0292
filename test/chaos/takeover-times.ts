import { Fleet } from '../support/fleet/fleet.js';
import { createDatabase, PostgresCluster, RedisServer } from '../support/index.js';
import type { Violation } from './checker.js';
import type { Backend } from './stage.js';

/** What docs/durability.md promises. */
const PROMISES = [
  { fault: 'kill', signal: 'SIGKILL', withinMs: 5000 },
  { fault: 'freeze', signal: 'SIGSTOP', withinMs: 35_000 },
] as const;

const PATIENCE_MS = 120_000;

/** Times a takeover after each fault, apart from the trial, in which one fault can rightly delay the noticing of the next. */
export async function checkTakeoverTimes(backend: Backend, say: (text: string) => void): Promise<Violation[]> {
  const violations: Violation[] = [];
  for (const { fault, signal, withinMs } of PROMISES) {
    await Fleet.empty(async (fleet) => {
      await fleet.use(createDatabase((await fleet.use(PostgresCluster.create())).url));
      if (backend === 'redis') await fleet.use(RedisServer.create());
      const { id, runner } = await fleet.startHeldOnPair();
      const struckAt = Date.now();
      runner.signal(signal);
      const resumed = await fleet.noted(id, 'start', 2, PATIENCE_MS).catch(() => undefined);
      const tookMs = (resumed?.at ?? Infinity) - struckAt;
      const detail = resumed
        ? `resumed ${(tookMs / 1000).toFixed(1)} s after a ${fault}`
        : `not resumed after a ${fault}`;
      say(detail);
      if (tookMs > withinMs) violations.push({ rule: 'work resumes in time', detail });
    });
  }
  return violations;
}
