import { TaskState, textOf } from '@a2a/protocol';
import { describe, expect, it, vi } from 'vitest';
import {
  eventsOf,
  freePort,
  hasPostgres,
  hasRedis,
  message,
  outputOf,
  skipUnless,
  TcpProxy,
  until,
} from '../../support/index.js';
import { BACKENDS } from '../../support/fleet/backends.js';
import { Fleet, type Replica } from '../../support/fleet/fleet.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });

const SHORT_GRACE = { A2A_SHUTDOWN_GRACE_MS: '200' };

/** Through `app.close()`, after which a process ends only if nothing was left open. */
async function expectToCloseByItself(replica: Replica) {
  replica.signal('SIGHUP');
  const exit = await replica.exited;
  expect(replica.output).not.toMatch(/ERROR|keep the process alive/);
  expect(exit).toEqual({ code: 0, signal: null });
}

async function proxied(fleet: Fleet, variable: 'DATABASE_URL' | 'REDIS_URL') {
  const proxy = await TcpProxy.before(fleet.env[variable]!);
  await fleet.use({ env: { [variable]: proxy.url }, remove: () => proxy.close() });
  return proxy;
}

skipUnless(hasPostgres, describe)('shutdown', () => {
  it.concurrent.each(BACKENDS)('fails readiness, lets work finish, and hands the rest over (%s)', (backend) =>
    Fleet.on(backend, async (fleet) => {
      const { id, runner, other } = await fleet.startHeldOnPair({ A2A_SHUTDOWN_GRACE_MS: '3000' });
      const [finishing, unfinished] = await Promise.all([1, 2].map(() => runner.rpc.start('', { skill: 'plain' })));
      const stream = await runner.rpc.subscribe(id);
      runner.signal('SIGTERM');
      await until(async () => !(await runner.isReady()));
      expect((await runner.rpc.request('SendMessage', message('late'))).status).toBe(503);
      fleet.release(finishing.id);

      await fleet.noted(id, 'abort: handover');
      await fleet.noted(id, 'start', 2);
      expect(await runner.exited).toEqual({ code: null, signal: 'SIGTERM' });
      await stream.all();
      const resumed = await other.rpc.subscribe(id, stream.frames.at(-1)!.id);
      fleet.release(id);
      expect((await eventsOf(resumed)).at(-1)!.statusUpdate!.status.state).toBe(TaskState.Completed);

      expect(outputOf(await other.rpc.get(id))).toBe('one two');
      expect(outputOf(await other.rpc.get(finishing.id))).toBe('one two');
      expect(textOf((await other.rpc.get(unfinished.id)).status.message!)).toContain('interrupted');
      const counts = await fleet.database.query('SELECT attempt, takeovers FROM a2a.task WHERE key = $1', [id]);
      expect(counts).toEqual([{ attempt: 1, takeovers: 0 }]);
      await expectToCloseByItself(other);
    }),
  );

  it.concurrent.each(BACKENDS)('a worker without HTTP leaves alone the skills that it lacks (%s)', (backend) =>
    Fleet.on(backend, async (fleet) => {
      const older = await fleet.spawn({ A2A_ROLE: 'worker', WITHOUT_HTTP: '1' });
      const { rpc } = await fleet.start({ A2A_ROLE: 'api', NEWER_RELEASE: '1' });
      const { id } = await rpc.start('', { skill: 'newer' });
      const quick = await rpc.send('older', { skill: 'quick' });
      expect(fleet.notes(quick.id)).toMatchObject([{ pid: older.pid }]);
      await expect(fetch(older.url)).rejects.toThrow();
      expect((await rpc.get(id)).status.state).toBe(TaskState.Submitted);

      // A skill's promises that nobody awaits reject when it is stopped, and the worker lives on.
      const careless = await rpc.start('', { skill: 'careless' });
      await fleet.noted(careless.id, 'held');
      await rpc.cancel(careless.id);
      await fleet.noted(careless.id, 'survived');

      const newer = await fleet.start({ A2A_ROLE: 'worker', NEWER_RELEASE: '1' });
      expect(outputOf(await rpc.untilState(id, TaskState.Completed))).toBe('newer');
      expect(await fleet.incidents(id)).toEqual([]);
      expect((await newer.rpc.request('GetTask', { id })).status).toBe(404);
      expect(await older.kill('SIGTERM')).toEqual({ code: null, signal: 'SIGTERM' });
    }),
  );

  const faults = [
    ['postgres', 'DATABASE_URL', 'stall'],
    ['postgres', 'DATABASE_URL', 'close'],
    ['redis', 'REDIS_URL', 'stall'],
    ['redis', 'REDIS_URL', 'close'],
  ] as const;

  it.concurrent.each(faults.filter(([backend]) => BACKENDS.includes(backend)))(
    'ends by itself with queues on %s after the server of %s has had a %s',
    (backend, variable, fault) =>
      Fleet.on(backend, async (fleet) => {
        const proxy = await proxied(fleet, variable);
        const replica = await fleet.start(SHORT_GRACE);
        const { id } = await replica.rpc.start('', { skill: 'held' });
        await fleet.noted(id, 'held');
        await proxy[fault]();
        const stuck = replica.rpc.request('SendMessage', message('', { skill: 'quick' }));
        // The fault has to have been noticed, and reconnection begun, for there to be anything to clean up.
        await until(async () => (await fetch(`${replica.url}/queue-health`)).status === 503);
        await expectToCloseByItself(replica);
        expect((await stuck).status).toBe(variable === 'DATABASE_URL' ? 503 : 200);
      }),
  );

  skipUnless(hasRedis, it).concurrent('ends by itself when Redis was never reachable', () =>
    Fleet.on('postgres', async (fleet) => {
      const replica = await fleet.start({ REDIS_URL: `redis://127.0.0.1:${await freePort()}` });
      await replica.rpc.start('', { skill: 'quick' });
      await expectToCloseByItself(replica);
    }),
  );

  it.concurrent('a boot without Postgres ends, and names the server', () =>
    Fleet.on('postgres', async (fleet) => {
      const proxy = await proxied(fleet, 'DATABASE_URL');
      proxy.stall();
      const replica = await fleet.spawn();
      expect((await replica.exited).code).toBe(1);
      expect(replica.output).toContain(`Cannot connect to Postgres at ${new URL(proxy.url).host}`);
    }),
  );
});
