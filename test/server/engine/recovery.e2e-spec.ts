import { TaskState } from '@a2a/protocol';
import { describe, expect, it } from 'vitest';
import { A2aService, type TaskContext } from 'nest-a2a';
import { dataSourceFor } from '../../../libs/server/src/storage/database/migrate.js';
import { reachServer } from '../../../libs/server/src/storage/database/reach-server.js';
import { Queues } from '../../../libs/server/src/storage/queues/queues.js';
import { skill } from '../../support/app.js';
import { createDatabase, hasPostgres, outputOf, skipUnless, TcpProxy, until } from '../../support/index.js';
import { withReplicas } from '../../support/fleet/backends.js';

const echo = (text: string) => text;
const ask = (_text: string, task: TaskContext) => task.inputRequired('And?');

skipUnless(hasPostgres, describe)('nothing is left hanging', () => {
  it.concurrent('a skill that was made plain finishes the tasks that were queued for it', () =>
    withReplicas('postgres', async ({ start }) => {
      const old = await start({ providers: [skill('echo', echo, { durable: true })], options: { role: 'api' } });
      const { id } = await old.rpc.start('queued');
      await old.close();
      const { rpc } = await start({ providers: [skill('echo', echo)] });
      expect(outputOf(await rpc.untilState(id, TaskState.Completed))).toBe('queued');
    }),
  );

  it.concurrent("the host's follow() throws when it is cut short, and does not end as if the task had", () =>
    withReplicas('postgres', async ({ start }) => {
      const { app, close } = await start({ providers: [skill('echo', echo), skill('ask', ask)] });
      const a2a = app.get(A2aService);
      const follow = async (caller: string) => {
        const { id } = await a2a.as(caller).send('hello', { metadata: { skillId: 'ask' } });
        const events = a2a.as(caller).follow(id);
        await events.next();
        return { outcome: events.next().catch((error: unknown) => error) };
      };
      const [ada, bob] = await Promise.all([follow('ada'), follow('bob')]);
      await a2a.deleteCallerData('ada');
      expect(await ada.outcome).toMatchObject({ reason: 'TASK_NOT_FOUND' });
      await close();
      expect(await bob.outcome).toMatchObject({ reason: 'UNAVAILABLE' });
    }),
  );

  it.concurrent("closing ends a queue worker's pauses, and those that it begins afterwards", () =>
    withReplicas('postgres', async ({ start }) => {
      const { app, close } = await start({ providers: [skill('echo', echo)] });
      const worker = app.get(Queues).work('a2a.paused', {}, async () => {});
      const pause = worker.delay(120_000);
      await close();
      await expect(Promise.all([pause, worker.delay(120_000)])).resolves.toHaveLength(2);
    }),
  );

  it.concurrent("TypeORM's pool does not keep a connection whose query timed out", async () => {
    const database = await createDatabase();
    const proxy = await TcpProxy.before(database.url);
    const server = await reachServer({ url: proxy.url, schema: 'a2a', poolSize: 1, migrate: false }, []);
    const dataSource = await dataSourceFor(server, { query_timeout: 5000, idleTimeoutMillis: 0 }).initialize();
    try {
      proxy.stall();
      await expect(dataSource.query('SELECT 1')).rejects.toThrow('timeout');
      proxy.admitNew();
      await until(() => dataSource.query('SELECT 1'), 15_000);
    } finally {
      await proxy.close();
      await dataSource.destroy();
      await database.remove();
    }
  });
});
