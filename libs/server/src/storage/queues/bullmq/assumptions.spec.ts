import { describe, expect, it, vi } from 'vitest';
import { ConnectionClosedError, Queue, type Processor, type WorkerOptions, type Worker } from 'bullmq';
import { once } from 'node:events';
import pg from 'pg';
import {
  createDatabase,
  createRedis,
  gate,
  hasPostgres,
  hasRedis,
  skipUnless,
  until,
} from '../../../../../../test/support/index.js';
import { migrateServer } from '../../database/migrate.js';
import { reachServer } from '../../database/reach-server.js';
import { postgresBackend } from '../postgres.backend.js';
import type { QueueBackend } from '../queue-backend.js';
import { redisBackend } from '../redis.backend.js';
import { JOBS_CHANNEL } from './postgres.js';
import { QueueWorker } from './queue.worker.js';
import { WatchedConnection } from './redis.js';

/** Longer than a test may take, so a wait that is not cut short fails it. */
const FOR_EVER_MS = 600_000;

interface Rig {
  url: string;
  backend: QueueBackend;
  queue: Queue;
  work: (process: Processor, options?: Partial<WorkerOptions>) => QueueWorker;
}

async function withBackend(url: string, backend: QueueBackend, test: (rig: Rig) => Promise<void>) {
  const queue = new Queue('jobs', backend.options, backend.factory);
  const workers: QueueWorker[] = [];
  const work: Rig['work'] = (process, options) => {
    const worker = new QueueWorker('jobs', process, { ...backend.options, ...options }, backend.factory);
    workers.push(worker.on('error', () => {}));
    return worker;
  };
  try {
    await test({ url, backend, queue, work });
  } finally {
    await Promise.all([queue.close(), ...workers.map((worker) => worker.closeWithin(500))]);
    backend.close();
  }
}

async function onPostgres(test: (rig: Rig) => Promise<void>) {
  const database = await createDatabase();
  const server = await reachServer({ url: database.url, schema: 'a2a', poolSize: 2, migrate: true }, []);
  try {
    await migrateServer(server);
    await withBackend(database.url, postgresBackend(server), test);
  } finally {
    await server.close();
    await database.remove();
  }
}

async function onRedis(test: (rig: Rig) => Promise<void>) {
  const redis = await createRedis();
  await withBackend(redis.url, redisBackend({ url: redis.url }, `{${crypto.randomUUID()}}`), test).finally(() =>
    redis.remove(),
  );
}

const idle = async () => {};

skipUnless(hasPostgres, describe)("what is assumed of BullMQ's worker", () => {
  it("it waits for jobs in its backend's waitForJob(), and is told of them on a channel", () =>
    onPostgres(async ({ url, backend, queue, work }) => {
      const listener = new pg.Client(url).on('notification', ({ payload }) => backend.wake!(payload));
      await listener.connect();
      try {
        await listener.query(`LISTEN ${JOBS_CHANNEL}`);
        const worker = work(idle, { drainDelay: FOR_EVER_MS / 1000 });
        await once(worker, 'drained');
        await Promise.all([once(worker, 'completed'), queue.add('job', {})]);
        expect(await queue.getCompletedCount()).toBe(1);
      } finally {
        await listener.end();
      }
    }));

  it('it begins each job in processJob() and heeds a change of concurrency, so it takes only a few ahead', () =>
    onPostgres(async ({ queue, work }) => {
      const ended = gate();
      await queue.addBulk(Array.from({ length: 30 }, () => ({ name: 'job', data: {} })));
      let taken = 0;
      const ahead: number[] = [];
      work(() => (ahead.push(taken - ahead.length), ended.opened), { concurrency: 30 }).on('active', () => taken++);
      await until(() => ahead.length === 30);
      ended.open();
      expect(Math.max(...ahead)).toBeLessThanOrEqual(8);
    }));

  /** A worker that was paused while it waited for a job, after which one came. */
  const pausedWhileWaiting = (check: (worker: Worker, queue: Queue) => Promise<void>) =>
    onPostgres(async ({ backend, queue, work }) => {
      const worker = work(idle, { drainDelay: FOR_EVER_MS / 1000, autorun: false });
      const waits = vi.spyOn(worker.backend, 'waitForJob');
      const running = worker.run();
      await until(() => waits.mock.calls.length > 0);
      await worker.pause(true);
      await queue.add('job', {});
      backend.wake!();
      await running;
      await check(worker, queue);
    });

  it('it takes a job in moveToActive(), so one that is paused while it waits takes none', () =>
    pausedWhileWaiting(async (_worker, queue) => {
      expect(await queue.getWaitingCount()).toBe(1);
    }));

  it('it remembers in `drained` that it found no job, so one that is resumed looks before it waits', () =>
    pausedWhileWaiting(async (worker, queue) => {
      await Promise.all([once(worker, 'completed'), worker.resume()]);
      expect(await queue.getCompletedCount()).toBe(1);
    }));

  it('it pauses after a failure in delay(), which closing cuts short', () =>
    onPostgres(async ({ work }) => {
      const worker = work(idle, { runRetryDelay: FOR_EVER_MS, autorun: false });
      vi.spyOn(worker.backend, 'moveToActive').mockRejectedValue(new ConnectionClosedError('away'));
      const delays = vi.spyOn(worker, 'delay');
      const running = worker.run();
      await until(() => delays.mock.calls.length > 0);
      await worker.closeWithin(FOR_EVER_MS);
      await running;
      expect(delays.mock.calls[0][0]).toBe(FOR_EVER_MS);
    }));

  it('it looks for stalled jobs through checkConnectionError(), which then sets no timer of its own', () =>
    onPostgres(async ({ work }) => {
      const worker = work(idle, { stalledInterval: 7, drainDelay: FOR_EVER_MS / 1000, autorun: false });
      const checks = vi.spyOn(worker.backend, 'moveStalledJobsToWait');
      checks.mockRejectedValue(new ConnectionClosedError('away'));
      const timers = vi.spyOn(globalThis, 'setTimeout');
      void worker.run();
      await until(() => checks.mock.calls.length > 1);
      expect(timers.mock.calls.map(([, ms]) => ms)).not.toContain(5000);
      timers.mockRestore();
    }));

  it('its lock manager and backend can be closed under a job that does not end', () =>
    onPostgres(async ({ queue, work }) => {
      const [begun, ended] = [gate(), gate()];
      await queue.add('job', {});
      const worker = work(() => (begun.open(), ended.opened));
      await begun.opened;
      await worker.closeWithin(1);
      expect(worker['lockManager'].isRunning()).toBe(false);
      ended.open();
    }));
});

skipUnless(hasRedis, describe)("what is assumed of BullMQ's connections to Redis", () => {
  it('a worker makes a shared and a blocking one of the class that it is given, and closes both', () =>
    onRedis(async ({ work }) => {
      const closes = vi.spyOn(WatchedConnection.prototype, 'close');
      const worker = work(idle);
      await once(worker, 'drained');
      await worker.closeWithin(FOR_EVER_MS);
      expect(new Set(closes.mock.contexts).size).toBe(2);
      closes.mockRestore();
    }));
});
