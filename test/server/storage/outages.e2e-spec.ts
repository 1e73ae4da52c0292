import { TaskState } from '@a2a/protocol';
import { describe, expect, it, vi } from 'vitest';
import pg from 'pg';
import {
  canStartPostgres,
  canStartRedis,
  createDatabase,
  createRedis,
  eventsOf,
  hasPgBouncer,
  hasPostgres,
  hasRedis,
  message,
  outputOf,
  PostgresCluster,
  RedisServer,
  skipUnless,
  startPgBouncer,
  TcpProxy,
  until,
} from '../../support/index.js';
import { BACKENDS } from '../../support/fleet/backends.js';
import { Fleet } from '../../support/fleet/fleet.js';
import { NEVER_MS, withTimes } from '../../support/fleet/times.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });

/** A job that is added too early is only added twice. */
const QUICK_TO_REQUEUE = { sweepMs: 250, enqueueMarginMs: 1000 };

skipUnless(hasPostgres, describe)('outages', () => {
  skipUnless(canStartPostgres, it).concurrent.each(BACKENDS)(
    'everything outlives a crash of Postgres (%s)',
    (backend) =>
      Fleet.empty(async (fleet) => {
        const postgres = await fleet.use(PostgresCluster.create());
        fleet.database = await fleet.use(createDatabase(postgres.url));
        if (backend === 'redis') await fleet.use(createRedis());
        const { id, runner, other } = await fleet.startHeldOnPair();
        const plain = await runner.rpc.start('', { skill: 'plain' });
        await fleet.noted(plain.id, 'held');
        const stream = await other.rpc.subscribe(id);

        await postgres.crash();
        const refused = await other.rpc.request('SendMessage', message('', { skill: 'quick' }));
        expect([refused.status, refused.headers.has('retry-after')]).toEqual([503, true]);
        expect(await other.isReady()).toBe(false);
        for (const task of [id, plain.id]) {
          fleet.release(task);
          await fleet.noted(task, 'released');
        }

        await postgres.start();
        expect((await eventsOf(stream)).at(-1)!.statusUpdate!.status.state).toBe(TaskState.Completed);
        for (const task of [id, plain.id]) {
          expect(outputOf(await other.rpc.untilState(task, TaskState.Completed))).toBe('one two');
          expect(fleet.notes(task).map(({ what }) => what)).toEqual(['start', 'one', 'held', 'released', 'two']);
        }
        expect(outputOf(await other.rpc.send('back', { skill: 'quick' }))).toBe('back');
        expect(runner.output + other.output).not.toContain('ERROR');
      }),
  );

  it.concurrent('a queue that is first used during an outage works after it', () =>
    Fleet.on('postgres', async (fleet) => {
      const api = await fleet.start({ A2A_ROLE: 'api', ...withTimes(QUICK_TO_REQUEUE) });
      await fleet.database.query('ALTER SCHEMA bullmq RENAME TO away');
      await api.rpc.start('first', { skill: 'quick' });
      await until(() => api.output.includes('The queue backend reports'));
      await fleet.database.query('ALTER SCHEMA away RENAME TO bullmq');
      await until(async () => (await fleet.database.query('SELECT FROM bullmq.job')).length);
    }),
  );

  it.concurrent('a process whose listening connection has stalled stays alive and hears of a cancel', () =>
    Fleet.on('postgres', async (fleet) => {
      const bouncer = hasPgBouncer ? await fleet.use(startPgBouncer(fleet.database.url)) : undefined;
      const proxy = await TcpProxy.before(fleet.database.url);
      await fleet.use({ remove: () => proxy.close() });
      const env = { DATABASE_URL: bouncer?.url ?? proxy.url, A2A_DATABASE_DIRECT_URL: proxy.url };
      const { rpc } = await fleet.start(env);
      const { id } = await rpc.start('', { skill: 'plain' });
      await fleet.noted(id, 'held');

      proxy.stall();
      if (!bouncer) proxy.admitNew();
      await until(
        async () => (await fleet.database.query('SELECT FROM a2a.process WHERE locked_at IS NULL')).length,
        60_000,
      );
      await fleet.database.query('DELETE FROM a2a.task');
      await fleet.noted(id, 'abort: cancel');
    }),
  );

  it.concurrent('a listening connection that stays silent is replaced', () =>
    Fleet.on('postgres', async (fleet) => {
      const proxy = await TcpProxy.before(fleet.database.url);
      await fleet.use({ remove: () => proxy.close() });
      await fleet.start({ DATABASE_URL: proxy.url, ...withTimes({ directSilenceMs: 10_000 }) });
      proxy.stall();
      proxy.admitNew();
      // The server has not heard that the first one was given up, so both hold the process's lock.
      const holders = `SELECT FROM pg_locks JOIN pg_database ON oid = database
        WHERE locktype = 'advisory' AND datname = current_database()`;
      await until(async () => (await fleet.database.query(holders)).length >= 2);
    }),
  );

  skipUnless(canStartRedis, it).concurrent('no task is lost with Redis, at boot or later', () =>
    Fleet.on('postgres', async (fleet) => {
      const redis = await fleet.use(RedisServer.create());
      await redis.crash();
      const { rpc } = await fleet.start({ A2A_WORKER_CONCURRENCY: '1', ...withTimes(QUICK_TO_REQUEUE) });
      expect(outputOf(await rpc.send('plain skills work'))).toBe('plain skills work');
      const running = await rpc.start('', { skill: 'held' });
      await redis.start();
      await fleet.noted(running.id, 'held');

      const queued = await Promise.all(Array.from({ length: 150 }, () => rpc.start('queued', { skill: 'quick' })));
      await redis.crash();
      const accepted = await rpc.start('accepted', { skill: 'quick' });
      await redis.start();
      fleet.release(running.id);
      for (const { id } of [running, ...queued, accepted]) {
        await rpc.untilState(id, TaskState.Completed, 60_000);
        expect(fleet.notes(id, 'start')).toHaveLength(1);
      }
    }),
  );

  skipUnless(hasRedis, it).concurrent('connections to Redis that have stalled are replaced', () =>
    Fleet.on('redis', async (fleet) => {
      const proxy = await TcpProxy.before(fleet.env.REDIS_URL!);
      await fleet.use({ env: { REDIS_URL: proxy.url }, remove: () => proxy.close() });
      const { rpc } = await fleet.start();
      expect(outputOf(await rpc.send('before', { skill: 'quick' }))).toBe('before');
      proxy.stall();
      proxy.admitNew();
      const { id } = await rpc.start('after', { skill: 'quick' });
      expect(outputOf(await rpc.untilState(id, TaskState.Completed, 120_000))).toBe('after');
    }),
  );

  skipUnless(hasPgBouncer, it).concurrent.each(['without', 'with'])(
    'works behind PgBouncer %s a direct URL',
    (direct) =>
      Fleet.on('postgres', async (fleet) => {
        const { url } = await fleet.use(startPgBouncer(fleet.database.url));
        const env = { DATABASE_URL: url, A2A_DATABASE_DIRECT_URL: direct === 'with' ? fleet.database.url : '' };
        // Without the slower safety nets, jobs and cancels arrive only if they are announced or polled for.
        const times = withTimes({ sweepMs: NEVER_MS, queuePollMs: NEVER_MS });
        const [api, worker] = await Promise.all(
          ['api', 'worker'].map((role) => fleet.start({ ...env, ...times, A2A_ROLE: role })),
        );

        const texts = Array.from({ length: 40 }, (_, index) => `${index}`);
        const tasks = await Promise.all(texts.map((text) => api.rpc.send(text, { skill: 'quick' })));
        expect(tasks.map(outputOf)).toEqual(texts);

        for (let round = 0; round < 3; round++) {
          const { id } = await api.rpc.start('', { skill: 'held' });
          await fleet.noted(id, 'held');
          await api.rpc.cancel(id);
          await fleet.noted(id, 'abort: cancel');
        }

        const sessions = new pg.Pool({ connectionString: url, max: 4 });
        const settings =
          "SELECT current_setting('search_path') AS path, current_setting('enable_seqscan') AS scans, pg_sleep(0.1)";
        const seen = await Promise.all([1, 2, 3, 4].map(() => sessions.query(settings))).finally(() => sessions.end());
        for (const { rows } of seen) expect(rows).toMatchObject([{ path: '"$user", public', scans: 'on' }]);
        expect(api.output + worker.output).toBe('');
      }),
  );
});
