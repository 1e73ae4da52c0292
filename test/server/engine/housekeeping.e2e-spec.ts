import { TaskState, textOf } from '@a2a/protocol';
import { describe, expect, it } from 'vitest';
import { A2aService, type TaskContext } from 'nest-a2a';
import { once } from 'node:events';
import { Database } from '../../../libs/server/src/storage/database/database.js';
import { skill } from '../../support/app.js';
import { eventsOf, gate, hasPostgres, outputOf, skipUnless, until, type TestDatabase } from '../../support/index.js';
import { startAppOn, withReplicas } from '../../support/fleet/backends.js';

const stopped = gate<unknown>();

async function* hold(_text: string, task: TaskContext) {
  yield await task.step('first', () => 'so far');
  await once(task.signal, 'abort');
  if (task.caller.id === 'ada') stopped.open(task.signal.reason);
}

const providers = [
  skill('echo', (text) => text, { default: true, durable: true }),
  skill('ask', (_text, task) => (task.turn < 3 ? task.inputRequired('And?') : 'thanks')),
  skill('hold', hold, { durable: true }),
];

const isEmpty = async (database: TestDatabase, table: string) =>
  (await database.query(`SELECT FROM ${table}`)).length === 0;

skipUnless(hasPostgres, describe)('housekeeping', () => {
  it.concurrent('compacts the log and the queue tables, and keeps every task as it was', () =>
    withReplicas('postgres', async ({ start, database }) => {
      const { rpc } = await start({ providers, options: { retention: { eventsMs: 300 } } });
      const [{ task: echoed }] = await eventsOf(rpc.stream('hello'));
      const waiting = await rpc.send('', { skill: 'ask' });
      const { id } = await rpc.start('', { skill: 'hold' });
      await until(async () => outputOf(await rpc.get(id)));
      const before = [await rpc.get(echoed!.id), waiting, await rpc.cancel(id)];

      for (const table of ['a2a.event', 'bullmq.job', 'bullmq.event']) await until(() => isEmpty(database, table));
      expect(await Promise.all(before.map((task) => rpc.get(task.id)))).toEqual(before);
      const [resumed] = await eventsOf(rpc.subscribe(echoed!.id, '2'));
      expect(resumed.task).toEqual(before[0]);
    }),
  );

  it.concurrent('deletes ended tasks when asked to, and no others', () =>
    withReplicas('postgres', async ({ start }) => {
      const { rpc } = await start({ providers, options: { retention: { endedMs: 300 } } });
      const kept = [await rpc.send('', { skill: 'ask' }), await rpc.start('', { skill: 'hold' })];
      const { id } = await rpc.send('hello');
      await until(async () => (await rpc.reply('GetTask', { id })).error?.code === -32001);
      const states = await Promise.all(kept.map(async (task) => (await rpc.get(task.id)).status.state));
      expect(states).toEqual([TaskState.InputRequired, TaskState.Working]);
    }),
  );

  it.concurrent('fails abandoned questions when asked to', () =>
    withReplicas('postgres', async ({ start }) => {
      const { rpc } = await start({ providers, options: { retention: { waitingMs: 300 } } });
      const { id } = await rpc.send('', { skill: 'ask' });
      expect(textOf((await rpc.untilState(id, TaskState.Failed)).status.message!)).toBe('No answer came in time');
    }),
  );

  it.concurrent("deletes one caller's data, and stops that caller's runs and streams on every replica", () =>
    withReplicas('postgres', async ({ start, database }) => {
      const auth = { bearer: { ada: 'ada-token', bob: 'bob-token' } };
      const [api, other] = await Promise.all(
        (['api', 'all'] as const).map((role) => start({ providers, options: { auth, role } })),
      );
      const [ada, bob] = [other.rpc.as('ada-token'), other.rpc.as('bob-token')];
      await ada.send('one', { taskId: (await ada.send('', { skill: 'ask' })).id });
      const stream = await ada.stream('', { skill: 'hold' });
      await stream.find(({ result }) => result.artifactUpdate);
      const kept = await bob.send('mine');

      const a2a = api.app.get(A2aService);
      expect(await a2a.deleteCallerData('ada')).toBe(2);
      expect(await stopped.opened).toMatchObject({ kind: 'cancel' });
      expect((await stream.all()).at(-1)!.error?.code).toBe(-32001);
      expect(await bob.get(kept.id)).toEqual(kept);
      expect(await database.query('SELECT key FROM a2a.task')).toEqual([{ key: kept.id }]);
      for (const table of ['a2a.turn', 'a2a.step']) expect(await isEmpty(database, table)).toBe(true);
    }),
  );
});

it('the embedded database is vacuumed and checkpointed, since it does neither by itself', async () => {
  const { app, rpc, close } = await startAppOn('embedded', { providers, options: { retention: { eventsMs: 300 } } });
  try {
    await rpc.send('hello');
    const counted = {
      name: 'counted',
      text: "SELECT FROM pg_class WHERE oid = 'a2a.task'::regclass AND reltuples = 1",
    };
    const database = app.get(Database);
    await until(async () => (await database.query(counted)).length);
    const [{ lsn }] = await database.query<{ lsn: string }>({
      name: 'lsn',
      text: 'SELECT pg_current_wal_lsn() AS lsn',
    });
    const passed = { name: 'passed', text: 'SELECT FROM pg_control_checkpoint() WHERE redo_lsn > $1' };
    await until(async () => (await database.query(passed, [lsn])).length);
  } finally {
    await close();
  }
});
