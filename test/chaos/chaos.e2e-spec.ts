import { describe, expect, it, vi } from 'vitest';
import { canStartPostgres, canStartRedis, skipUnless } from '../support/index.js';
import { FAULT_NAMES } from './faults.js';
import { runTrial, type TrialOptions } from './trial.js';

vi.setConfig({ testTimeout: 400_000, hookTimeout: 400_000 });

const BRIEF_FAULTS = FAULT_NAMES.filter((name) => !name.endsWith('-long') && name !== 'fail-over');
/** Past the sizes at which the agent reads, stores and writes in other ways, and still cheap. */
const BURDENS = { sizes: [20_000, 70_000, 300_000], slowPercent: 0 };

const trial = (options: Partial<TrialOptions>) =>
  runTrial({
    backend: 'postgres',
    seed: 'short',
    tasks: 600,
    rounds: BRIEF_FAULTS.length,
    faults: BRIEF_FAULTS,
    patienceMs: 120_000,
    signal: AbortSignal.timeout(300_000),
    ...options,
  });

skipUnless(canStartPostgres && canStartRedis, describe)('a short fault trial', () => {
  it.concurrent.each(['postgres', 'redis'] as const)(
    'finds every guarantee kept with queues on %s',
    async (backend) => {
      const { violations, counts } = await trial({ backend, burdens: BURDENS });
      expect(violations).toEqual([]);
      expect(Object.keys(counts)).toEqual(expect.arrayContaining(['completed', 'canceled']));
      expect(counts.notifications).toBeGreaterThan(0);
      expect(counts.large).toBeGreaterThan(0);
    },
  );

  const broken = { tasks: 60, rounds: 1, held: true };

  it.concurrent('finds ended tasks that change once fencing is removed', async () => {
    const { violations } = await trial({ ...broken, sabotage: 'fencing', faults: ['freeze'] });
    expect(violations.map(({ rule }) => rule)).toContain('an ended task never changes');
  });

  it.concurrent('finds tasks that never end once the sweep is removed', async () => {
    const { violations, counts } = await trial({
      ...broken,
      sabotage: 'sweep',
      faults: ['kill-worker'],
      patienceMs: 5000,
    });
    expect(violations.map(({ rule }) => rule)).toContain('every task ends');
    // Otherwise they might only have been slow.
    expect(counts.orphans).toBeGreaterThan(0);
  });
});
