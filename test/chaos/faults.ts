import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from './random.js';
import type { Role, Seat, Stage } from './stage.js';

/** Strikes at once, and resolves when the stage is whole again. It makes its choices before its first wait. */
type Fault = (stage: Stage, random: Random) => Promise<void>;

/** Long enough for the others to give a frozen process up. */
const GIVEN_UP_MS = 34_000;

const seatOf = (stage: Stage, random: Random, role?: Role): Seat =>
  stage.target ?? random.pick(stage.seats.filter((seat) => seat.role === (role ?? seat.role)));

const briefly = (random: Random): Promise<void> => sleep(random.between(500, 3000));

async function freeze({ program }: Seat, frozen: Promise<void>): Promise<void> {
  program.signal('SIGSTOP');
  await frozen;
  program.signal('SIGCONT');
}

export const FAULTS = {
  'kill-worker': (stage, random) => stage.replace(seatOf(stage, random, 'worker'), 'SIGKILL'),
  'kill-api': (stage, random) => stage.replace(seatOf(stage, random, 'api'), 'SIGKILL'),
  redeploy: (stage, random) => stage.replace(seatOf(stage, random), 'SIGTERM'),
  freeze: (stage, random) => freeze(seatOf(stage, random), briefly(random)),
  'freeze-worker-long': (stage, random) => freeze(seatOf(stage, random, 'worker'), sleep(GIVEN_UP_MS)),
  'freeze-api-long': (stage, random) => freeze(seatOf(stage, random, 'api'), sleep(GIVEN_UP_MS)),

  async 'crash-postgres'({ postgres }, random) {
    await Promise.all([briefly(random), postgres.crash()]);
    await postgres.start();
  },
  /** Needs `stage.standby` to have been started. */
  async 'fail-over'(stage, random) {
    await Promise.all([briefly(random), stage.standby.stop()]);
    await stage.failOver();
  },
  async 'cut-database'(stage, random) {
    for (const pauseMs of [1, 2, 3].map(() => random.between(50, 500))) {
      await stage.network('cut');
      await sleep(pauseMs);
    }
  },
  async 'stall-database'(stage, random) {
    const endsInCut = random.percent(50);
    await stage.network('stall');
    await briefly(random);
    if (endsInCut) await stage.network('cut');
    await stage.network('resume');
  },

  async 'empty-queues'(stage) {
    if (stage.redis) await stage.flushRedis();
    else
      await stage.database.query(
        'DELETE FROM bullmq.job WHERE ctid = ANY (ARRAY(SELECT ctid FROM bullmq.job FOR UPDATE SKIP LOCKED))',
      );
  },
  async 'crash-redis'({ redis }, random) {
    await Promise.all([briefly(random), redis!.crash()]);
    await redis!.start();
  },

  async 'close-webhook'({ webhook }, random) {
    await Promise.all([briefly(random), webhook.close()]);
    await webhook.listen();
  },
  async 'refuse-webhook'(stage, random) {
    stage.webhookRefuses = true;
    await briefly(random);
    stage.webhookRefuses = false;
  },
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof FAULTS;

export const FAULT_NAMES = Object.keys(FAULTS) as FaultName[];

/** `count` faults, in which each of `names` comes up before any comes again. */
export function scheduleFaults(names: FaultName[], count: number, random: Random): FaultName[] {
  const decks = Array.from({ length: Math.ceil(count / names.length) }, () => random.shuffled(names));
  return decks.flat().slice(0, count);
}
