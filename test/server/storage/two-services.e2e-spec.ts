import { TaskState } from '@a2a/protocol';
import { describe, expect, it } from 'vitest';
import { A2aService, migrate, type A2aModuleOptions } from 'nest-a2a';
import { Housekeeper } from '../../../libs/server/src/engine/retention/housekeeper.js';
import { TaskSweeper } from '../../../libs/server/src/engine/recovery/task.sweeper.js';
import type { Routine } from '../../../libs/server/src/concurrency/routine.js';
import { WebhookSweeper } from '../../../libs/server/src/webhooks/delivery/webhook.sweeper.js';
import { Queues } from '../../../libs/server/src/storage/queues/queues.js';
import { Cli } from '../../apps/cli/cli.js';
import { skill, startApp, type TestApp } from '../../support/app.js';
import {
  createDatabase,
  createEmbeddedStorage,
  hasPgBouncer,
  hasPostgres,
  LOOPBACK,
  outputOf,
  RecordingWebhook,
  skipUnless,
  startPgBouncer,
  until,
  type TestDatabase,
} from '../../support/index.js';
import { BACKENDS, withReplicas } from '../../support/fleet/backends.js';

const OPERATED = {
  auth: { bearer: { ada: 'ada-token' } },
  console: { operator: () => true },
  metrics: true,
  push: { allowHosts: [LOOPBACK] },
} satisfies Partial<A2aModuleOptions>;

function service(name: string, options: Partial<A2aModuleOptions> = {}, id?: string) {
  return {
    options: { ...OPERATED, agent: { id, name, description: name }, ...options },
    providers: [
      skill('job', (_text, task) => task.step('name', () => name), { durable: true, default: true }),
      skill('ask', (_text, task) => (task.answer ? name : task.inputRequired('And?'))),
    ],
  };
}

const ada = ({ rpc }: TestApp) => rpc.as('ada-token');
const consoleOf = ({ url }: TestApp, path: string, method = 'GET') =>
  fetch(`${url}/a2a/console/api/${path}`, { method });
const shown = async (app: TestApp, path: string) =>
  (await (await consoleOf(app, path)).json()) as Record<string, object[]>;
const metricsOf = async ({ url }: TestApp) => (await fetch(`${url}/metrics`)).text();

const schemasOf = async (database: TestDatabase) =>
  (await database.query("SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information)' ORDER BY 1")).map(
    ({ nspname }) => nspname,
  );

/** Uses each part that has statements of its own. */
async function exercise(app: TestApp) {
  const webhook = await RecordingWebhook.start();
  try {
    const job = await ada(app).send('');
    expect(outputOf(job)).toBe('Billing');
    const { id } = await ada(app).send('', { skill: 'ask' });
    await ada(app).call('CreateTaskPushNotificationConfig', { taskId: id, url: webhook.url, token: 'hook-token' });
    await ada(app).send('yes', { taskId: id });
    await webhook.received(({ body }) => body.includes('COMPLETED'));
    await ada(app).cancel((await ada(app).send('', { skill: 'ask' })).id);
    expect(await ada(app).call('ListTasks', { pageSize: 1 })).toMatchObject({ totalSize: 3 });

    expect((await shown(app, 'tasks')).tasks).toHaveLength(3);
    expect((await shown(app, `tasks/${job.id}`)).steps).toHaveLength(1);
    expect(await shown(app, `tasks/${id}/turns/1`)).toHaveProperty('message');
    expect((await shown(app, 'deliveries')).deliveries).toHaveLength(1);
    expect((await shown(app, 'workers')).processes).toHaveLength(1);
    expect(await metricsOf(app)).toMatch(/a2a_queue_depth{.*} 0[^]*a2a_webhooks_failing{state="failed"} 0/);
    await app.app.get(A2aService).rotateSigningKeys();
    await oneRoundOf(app.app.get(Housekeeper).routine);
    expect(await app.app.get(A2aService).deleteCallerData('ada')).toBe(3);
  } finally {
    await webhook.close();
  }
}

/** A whole round that begins after this call. The routine is stopped afterwards. */
async function oneRoundOf(routine: Routine) {
  await routine.stop();
  routine.start();
  await routine.stop();
}

skipUnless(hasPostgres, describe)('database.schema', () => {
  it.each(BACKENDS)('holds all of a service whose queues are in %s', (backend) =>
    withReplicas(backend, async ({ start, database }) => {
      const options = { database: { url: database.url, schema: 'order' }, retention: { eventsMs: 300 } };
      await exercise(await start(service('Billing', options)));
      expect(await schemasOf(database)).toEqual(['order', 'order_bullmq', 'public']);
      for (const table of ['"order".event', 'order_bullmq.event']) {
        await start(service('Billing', options));
        await until(async () => (await database.query(`SELECT FROM ${table}`)).length === 0);
      }
    }),
  );

  skipUnless(hasPgBouncer, it)('works behind PgBouncer', () =>
    withReplicas('postgres', async ({ database }) => {
      const pooler = await startPgBouncer(database.url);
      try {
        const app = await startApp(service('Billing', { database: { url: pooler.url, schema: 'billing' } }));
        await exercise(app).finally(app.close);
        expect(await schemasOf(database)).toEqual(['billing', 'billing_bullmq', 'public']);
      } finally {
        await pooler.remove();
      }
    }),
  );

  it.each(BACKENDS)('keeps two services with the default id apart, with queues in %s', (backend) =>
    withReplicas(backend, async ({ start, database }) => {
      const inBilling = { database: { url: database.url, schema: 'billing' } };
      const [hr, api, worker] = await Promise.all([
        start(service('Hr')),
        start(service('Billing', { ...inBilling, role: 'api' })),
        start(service('Billing', { ...inBilling, role: 'worker' })),
      ]);
      const tasks = await Promise.all(Array.from({ length: 12 }, () => ada(api).send('')));
      expect(new Set(tasks.map(outputOf))).toEqual(new Set(['Billing']));
      expect(outputOf(await ada(hr).send(''))).toBe('Hr');
      expect((await ada(hr).refusal('GetTask', { id: tasks[0].id })).code).toBe(-32001);

      const lockSpaces = await database.query(`
        SELECT count(*)::int FROM pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database()
        WHERE locktype = 'advisory' AND classid::int IN (hashtext('nest-a2a process'), hashtext('nest-a2a process in billing'))
          AND mode = 'ShareLock'
        GROUP BY classid ORDER BY 1`);
      expect(lockSpaces).toEqual([{ count: 1 }, { count: 2 }]);
      expect(worker.app.get(Queues).queue('a2a.default.job').name).toBe('billing.default.job');
    }),
  );

  it('is taken by the function migrate and by the command', () =>
    withReplicas('postgres', async ({ start, database }) => {
      await migrate({ url: database.url, schema: 'one' });
      await Cli.run(['migrate', '--database', database.url, '--schema', 'two']);
      await Cli.run(['migrate', '--database', database.url], { env: { A2A_DATABASE_SCHEMA: 'three' } });
      for (const schema of ['one', 'two', 'three']) {
        await start(service('Billing', { database: { url: database.url, schema, migrate: false } }));
      }
      expect(await schemasOf(database)).not.toContain('a2a');
    }));
});

skipUnless(hasPostgres, it)("database.schema refuses a schema that holds the application's tables", async () => {
  const database = await createDatabase();
  try {
    await database.query(
      'CREATE SCHEMA billing; CREATE TABLE billing.migration (id serial, timestamp bigint, name text)',
    );
    await expect(migrate({ url: database.url, schema: 'billing' })).rejects.toThrow(
      'has other tables, such as "migration"',
    );
  } finally {
    await database.remove();
  }
});

it('database.schema works on the embedded database', async () => {
  const app = await startApp(service('Billing', { database: { embedded: 'memory://', schema: 'billing' } }));
  await exercise(app).finally(app.close);
});

it.each(['', 'Billing', 'a"b', 'a.b', '1st', 'x'.repeat(49), 'public', 'pg_temp', 'bullmq', 'hr_bullmq'])(
  'database.schema refuses %j',
  (schema) => expect(migrate({ embedded: 'memory://', schema })).rejects.toThrow(/schema: (must be|is kept)/),
);

skipUnless(hasPostgres, describe)('two services in one schema', () => {
  it('neither tidy, sweep nor show what is not their own', () =>
    withReplicas('postgres', async ({ start, database }) => {
      const hr = await start(service('Hr', {}, 'hr'));
      const [ended, waiting, overdue, orphan, queued] = await Promise.all(
        ['job', 'ask', 'ask', 'ask', 'ask'].map((id) => ada(hr).send('', { skill: id })),
      );
      await hr.close();
      await database.query(`
        UPDATE a2a.task SET status_at = status_at - interval '1 hour', changed_at = changed_at - interval '1 hour';
        UPDATE a2a.event SET at = at - interval '1 hour';
        UPDATE a2a.task SET due_at = now() WHERE key IN ('${overdue.id}', '${queued.id}');
        UPDATE a2a.task SET state = 'TASK_STATE_WORKING', process_id = 1 WHERE key = '${orphan.id}';
        UPDATE a2a.task SET state = 'TASK_STATE_SUBMITTED', durable = true WHERE key = '${queued.id}';
        INSERT INTO a2a.webhook (key, task_key, id, dialect, url, issuer, failing_since)
        VALUES ('${waiting.id}', '${waiting.id}', 'hook', '1.0', 'http://${LOOPBACK}:1/', 'hr', now())`);
      const stored = () =>
        Promise.all(
          ['task', 'event', 'webhook'].map((table) => database.query(`SELECT * FROM a2a.${table} ORDER BY 1, 2`)),
        );
      const before = await stored();

      const billing = await start(service('Billing', { retention: { endedMs: 1, waitingMs: 1, eventsMs: 1 } }));
      for (const part of [Housekeeper, TaskSweeper, WebhookSweeper]) await oneRoundOf(billing.app.get(part).routine);
      const a2a = billing.app.get(A2aService);
      expect(await a2a.deleteCallerData('ada')).toBe(0);
      expect([await a2a.listDeliveries(), await a2a.retryDelivery(waiting.id)]).toEqual([[], false]);
      for (const query of ['', '?agent=hr', `?id=${ended.id}`])
        expect((await shown(billing, `tasks${query}`)).tasks).toEqual([]);
      for (const path of ['', '/turns/1'])
        expect((await consoleOf(billing, `tasks/${ended.id}${path}`)).status).toBe(404);
      expect((await shown(billing, 'workers')).queues).toMatchObject([{ agent: 'default' }]);
      const metrics = await metricsOf(billing);
      expect(metrics).toContain('a2a_webhooks_failing{state="retrying"} 0');
      expect(metrics).not.toContain('agent="hr"');
      await billing.close();
      expect(await stored()).toEqual(before);

      const again = await start(service('Hr', {}, 'hr'));
      for (const { id } of [overdue, orphan]) await ada(again).untilState(id, TaskState.Failed);
    }));

  it('cannot both have the default id, even if they boot together', () =>
    withReplicas('postgres', async ({ start }) => {
      const boots = await Promise.allSettled(['Billing', 'Hr', 'Sales'].map((name) => start(service(name))));
      const refusals = boots.flatMap((boot) => (boot.status === 'rejected' ? [String(boot.reason)] : []));
      expect(refusals).toEqual(Array(2).fill(expect.stringMatching(/database\.schema.*agent\.id.*renamed/)));
    }));

  it('are told from a rename, during which replicas of both names boot', () =>
    withReplicas('postgres', async ({ start }) => {
      const { id } = await ada(await start(service('Billing'))).send('');
      await expect(start(service('Invoices'))).rejects.toThrow('belongs to the agent "Billing"');
      await start(service('Invoices', {}, 'default'));
      for (const name of ['Billing', 'Invoices']) expect((await ada(await start(service(name))).get(id)).id).toBe(id);
      await expect(start(service('Hr'))).rejects.toThrow('belongs to the agent "Invoices"');
    }));
});

it('agents with ids of their own take turns in one embedded folder', async () => {
  const storage = createEmbeddedStorage();
  try {
    for (const [name, id] of [['Billing'], ['Pirate', 'pirate'], ['Billing']]) {
      const app = await startApp({ ...service(name, {}, id), storage });
      expect(outputOf(await ada(app).send('').finally(app.close))).toBe(name);
    }
  } finally {
    await storage.remove();
  }
});
