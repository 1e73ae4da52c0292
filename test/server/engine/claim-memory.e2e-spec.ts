import { TaskState, textOf } from '@a2a/protocol';
import { describe, expect, it } from 'vitest';
import { A2aService, type TaskContext } from 'nest-a2a';
import { once } from 'node:events';
import { MemoryBudget } from '../../../libs/server/src/storage/memory/memory-budget.js';
import { skill, type TestApp } from '../../support/app.js';
import { gate, hasPostgres, outputOf, skipUnless, until } from '../../support/index.js';
import { withReplicas } from '../../support/fleet/backends.js';

const MIB = 2 ** 20;
const durable = true;
const api = { role: 'api' } as const;

const as = ({ app }: TestApp, caller: string) => app.get(A2aService).as(caller);
const stateOf = async (agent: TestApp, id: string) => (await as(agent, 'ada').get(id, { historyLength: 0 })).status;

skipUnless(hasPostgres, describe)('a worker', () => {
  it.concurrent("claims only the large tasks that it has memory for, and goes on with other callers' tasks", () =>
    withReplicas('postgres', async ({ start, database }) => {
      const release = gate();
      const begun: string[] = [];
      const work = async (text: string) => {
        if (text === 'small') return 'done';
        begun.push(text[0]);
        await release.opened;
        return `${text.length}`;
      };
      const providers = [skill('work', work, { durable })];
      const agent = await start({ providers, options: api });
      const tasks = [];
      for (const letter of 'abcdef') tasks.push(await as(agent, 'ada').send(letter.repeat(MIB), { wait: false }));

      const worker = await start({ providers, options: { limits: { memoryBytes: 16 * MIB } } });
      await until(() => begun.length >= 2);
      expect(outputOf(await as(agent, 'bob').send('small'))).toBe('done');
      const claimed = await database.query('SELECT FROM a2a.task WHERE process_id IS NOT NULL');
      expect(claimed.length).toBeLessThanOrEqual(3);

      release.open();
      for (const { id } of tasks) {
        await until(async () => (await stateOf(agent, id)).state === TaskState.Completed);
        expect(outputOf(await as(agent, 'ada').get(id, { historyLength: 0 }))).toBe(`${MIB}`);
      }
      await until(() => worker.app.get(MemoryBudget).used === 0);
    }),
  );

  it.concurrent('fails a task that it can never read, and runs the next', () =>
    withReplicas('postgres', async ({ start, database }) => {
      const providers = [skill('work', () => 'done', { durable })];
      const agent = await start({ providers, options: api });
      const send = (text: string) => as(agent, 'ada').send(text, { wait: false });
      const [huge, broken, next] = [await send('x'.repeat(MIB)), await send(''), await send('')];
      await database.query("UPDATE a2a.task SET request = '{' WHERE key = $1", [broken.id]);

      // The real limit is most of the heap.
      await start({
        providers,
        options: { limits: { memoryBytes: MIB } },
        configure: (app) => Object.assign(app.get(MemoryBudget), { largest: MIB }),
      });
      await until(async () => (await stateOf(agent, next.id)).state === TaskState.Completed);
      const failed = 'SELECT FROM a2a.task WHERE state = $1';
      await until(async () => (await database.query(failed, [TaskState.Failed])).length === 2);
      expect(textOf((await stateOf(agent, huge.id)).message!)).toContain('too large');
    }),
  );

  it.concurrent('keeps to its concurrency although its skills ignore their signals', () =>
    withReplicas('postgres', async ({ start }) => {
      const release = gate();
      let [running, most, aborted] = [0, 0, 0];
      const deaf = async (_text: string, task: TaskContext) => {
        most = Math.max(most, ++running);
        void once(task.signal, 'abort').then(() => aborted++);
        await release.opened;
        running--;
      };
      const providers = [skill('deaf', deaf, { durable, concurrency: 2 }), skill('other', () => '', { durable })];
      const { rpc } = await start({ providers });
      const send = () => rpc.start('', { skill: 'deaf' });
      const canceled = [await send(), await send()];
      await until(() => running === 2);
      const later = [await send(), await send()];
      for (const { id } of canceled) await rpc.cancel(id);
      await until(() => aborted === 2);
      // By the end of this, the worker has had its chance to begin the others.
      await rpc.send('', { skill: 'other' });
      release.open();
      for (const { id } of later) await rpc.untilState(id, TaskState.Completed);
      expect(most).toBe(2);
    }),
  );
});
