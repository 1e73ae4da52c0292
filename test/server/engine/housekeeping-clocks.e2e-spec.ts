import { TaskState } from '@a2a/protocol';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { A2aService } from 'nest-a2a';
import { Housekeeper } from '../../../libs/server/src/engine/retention/housekeeper.js';
import { skill } from '../../support/app.js';
import { moveClock } from '../../support/clock.js';
import { hasPostgres, skipUnless } from '../../support/index.js';
import { withReplicas } from '../../support/fleet/backends.js';

const HOUR = 3_600_000;

const providers = [
  skill('echo', (text) => text, { default: true }),
  skill('ask', (_text, task) => task.inputRequired('And?')),
  skill('job', (text) => text, { durable: true }),
];

afterEach(() => void vi.useRealTimers());

skipUnless(hasPostgres, describe)("with a process's clock wrong", () => {
  it('retention neither deletes nor fails a task early', () =>
    withReplicas('postgres', async ({ start }) => {
      moveClock(-2 * HOUR);
      const { app, rpc } = await start({ providers, options: { retention: { endedMs: HOUR, waitingMs: HOUR } } });
      const tasks = [await rpc.send('hello'), await rpc.send('', { skill: 'ask' })];
      const { routine } = app.get(Housekeeper);
      await routine.stop();
      routine.start();
      await routine.stop();
      const states = await Promise.all(tasks.map(async ({ id }) => (await rpc.get(id)).status.state));
      expect(states).toEqual([TaskState.Completed, TaskState.InputRequired]);
    }));

  it("a queue's age is by the database's clock", () =>
    withReplicas('postgres', async ({ start }) => {
      const { rpc, url } = await start({ providers, options: { role: 'api', metrics: true } });
      await rpc.start('', { skill: 'job' });
      moveClock(2 * HOUR);
      const [, seconds] = /^a2a_queue_oldest_seconds{.*} (.+)$/m.exec(await (await fetch(`${url}/metrics`)).text())!;
      expect(Number(seconds) * 1000).toBeLessThan(HOUR);
    }));

  it('a rotation keeps the keys that are still to be published', () =>
    withReplicas('postgres', async ({ start, database }) => {
      const a2a = (await start({ providers, options: { versions: ['1.0'] } })).app.get(A2aService);
      await a2a.rotateSigningKeys({ overlapMs: HOUR });
      moveClock(2 * HOUR);
      await a2a.rotateSigningKeys({ overlapMs: HOUR });
      expect(await database.query('SELECT FROM a2a.signing_key')).toHaveLength(3);
    }));
});
