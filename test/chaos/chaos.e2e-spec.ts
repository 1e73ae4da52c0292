import { describe, expect, it, jest } from '@jest/globals';
import { canStartPostgres, canStartRedis, skipUnless } from '../support/index.js';
import { FAULT_NAMES } from './faults.js';
import { runTrial, type TrialOptions } from './trial.js';

jest.setTimeout(400_000);

const BRIEF_FAULTS = FAULT_NAMES.filter((name) => !name.endsWith('-long'));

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
      const { violations, counts } = await trial({ backend });
      expect(violations).toEqual([]);
      expect(Object.keys(counts)).toEqual(expect.arrayContaining(['completed', 'canceled']));
      expect(counts.notifications).toBeGreaterThan(0);
    },
  );

  it.concurrent.each([
    ['fencing', 'an ended task never changes', 'freeze'],
    ['sweep', 'every task ends', 'kill-worker'],
  ] as const)('finds that without %s it is untrue that %s', async (sabotage, rule, fault) => {
    const { violations } = await trial({ sabotage, tasks: 400, rounds: 2, faults: [fault], patienceMs: 12_000 });
    expect(violations.map((violation) => violation.rule)).toContain(rule);
  });
});
