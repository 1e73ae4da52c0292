import { TaskState } from '@a2a/protocol';
import { describe, expect, it } from 'vitest';
import { A2aService, type TaskContext } from 'nest-a2a';
import { Queues } from '../../../libs/server/src/storage/queues/queues.js';
import { skill } from '../../support/app.js';
import { eventsOf, freePort, gate, hasPostgres, outputOf, skipUnless, until } from '../../support/index.js';
import { BACKENDS, withReplicas } from '../../support/fleet/backends.js';

const durable = true;

skipUnless(hasPostgres, describe)('workers', () => {
  it.concurrent.each(BACKENDS)('a full one leaves queued tasks to one that is added (%s)', (backend) =>
    withReplicas(backend, async (replicas) => {
      const [hogging, release] = [gate(), gate()];
      const work = (name: string) =>
        skill('work', (text) => (text === 'hog' ? (hogging.open(), release.opened) : name), { durable });
      const { rpc } = await replicas.start({ providers: [work('full')], options: { workerConcurrency: 1 } });
      const hog = await rpc.start('hog');
      await hogging.opened;
      const queued = await Promise.all(Array.from({ length: 20 }, () => rpc.start('')));

      await replicas.start({ providers: [work('added')], options: { role: 'worker' } });
      for (const { id } of queued) expect(outputOf(await rpc.untilState(id, TaskState.Completed))).toBe('added');
      release.open();
      await rpc.untilState(hog.id, TaskState.Completed);
    }),
  );

  it.concurrent.each(BACKENDS)(
    'a full one gives its next slot to the skill with the highest priority (%s)',
    (backend) =>
      withReplicas(backend, async (replicas) => {
        const [hogging, release] = [gate(), gate()];
        const order: string[] = [];
        const providers = [
          skill('hog', () => (hogging.open(), release.opened), { durable }),
          skill('low', () => void order.push('low'), { durable }),
          skill('high', () => void order.push('high'), { durable, priority: 1 }),
        ];
        const api = await replicas.start({ providers, options: { role: 'api' } });
        const worker = await replicas.start({ providers, options: { workerConcurrency: 1 } });
        await api.rpc.start('', { skill: 'hog' });
        await hogging.opened;
        const tasks = [await api.rpc.start('', { skill: 'low' }), await api.rpc.start('', { skill: 'high' })];
        const high = worker.app.get(Queues).queue('a2a.default.high');
        // A job that was taken and is waiting again has been given back, so its task is in line for a slot.
        await until(async () => (await high.getWaiting())[0]?.attemptsStarted);

        release.open();
        for (const { id } of tasks) await api.rpc.untilState(id, TaskState.Completed);
        expect(order).toEqual(['high', 'low']);
      }),
  );

  it.concurrent.each(BACKENDS)('a task that waits for another lends it its slot (%s)', (backend) =>
    withReplicas(backend, async (replicas) => {
      const descend = async (text: string, task: TaskContext): Promise<string> =>
        text.length === 3 ? text : outputOf(await task.idle(app.get(A2aService).asHost().send(`${text}.`)));
      const providers = [skill('descend', descend, { durable, concurrency: 1 })];
      const { app, rpc } = await replicas.start({ providers, options: { workerConcurrency: 1 } });
      expect(outputOf(await rpc.send('.'))).toBe('...');
    }),
  );

  it.concurrent.each(BACKENDS)('any replica reads, streams, answers and cancels any task (%s)', (backend) =>
    withReplicas(backend, async (replicas) => {
      const stopped = gate<unknown>();
      const talk = async function* (_text: string, task: TaskContext) {
        if (!task.answer) return task.inputRequired('Name?');
        task.signal.addEventListener('abort', () => stopped.open(task.signal.reason));
        yield `Hello ${task.answer.text}`;
        return stopped.opened;
      };
      const providers = [skill('talk', talk, { durable })];
      const roles = ['api', 'api', 'worker'] as const;
      const [one, two] = await Promise.all(roles.map((role) => replicas.start({ providers, options: { role } })));

      const { id } = await one.rpc.send('');
      const stream = await one.rpc.subscribe(id);
      await two.rpc.start('Ada', { taskId: id });
      await stream.find(({ result }) => result.artifactUpdate);
      await two.rpc.cancel(id);
      expect(await stopped.opened).toMatchObject({ kind: 'cancel' });
      expect((await eventsOf(stream)).at(-1)!.statusUpdate!.status.state).toBe(TaskState.Canceled);
      expect(outputOf(await two.rpc.get(id))).toBe('Hello Ada');
    }),
  );

  it.concurrent.each(BACKENDS)('a job that a dead one had taken but not begun is not waited for (%s)', (backend) =>
    withReplicas(backend, async (replicas) => {
      const providers = [skill('work', () => 'done', { durable })];
      const api = await replicas.start({ providers, options: { role: 'api' } });
      const { id } = await api.rpc.start('');
      const queue = api.app.get(Queues).queue('a2a.default.work');
      const taker = api.app
        .get(Queues)
        .work('a2a.default.work', { autorun: false, lockDuration: 600_000 }, async () => {});
      await until(() => taker.getNextJob('token', { block: false }));
      expect(await queue.getActiveCount()).toBe(1);

      await replicas.start({ providers, options: { role: 'worker' } });
      expect(outputOf(await api.rpc.untilState(id, TaskState.Completed))).toBe('done');
    }),
  );

  it.concurrent('only so many jobs wait in memory for a Redis that is away', () =>
    withReplicas('postgres', async (replicas) => {
      const options = { redis: `redis://127.0.0.1:${await freePort()}` };
      const queues = (await replicas.start({ providers: [skill('work', () => '', { durable })], options })).app.get(
        Queues,
      );
      let dropped = 0;
      for (let count = 0; count < 12_000; count++) void queues.add('a2a.default.work', {}, {}).then(() => dropped++);
      await new Promise(setImmediate);
      expect(dropped).toBe(2000);
    }),
  );

  it.concurrent.each(BACKENDS)(
    'one that finds a backlog begins its first jobs before it takes the rest (%s)',
    (backend) =>
      withReplicas(backend, async (replicas) => {
        const { app } = await replicas.start({ providers: [skill('work', () => '', { durable })] });
        const [queues, all] = [app.get(Queues), gate()];
        await Promise.all(Array.from({ length: 60 }, () => queues.add('a2a.backlog', {}, {})));
        let taken = 0;
        const takenAtEachStart: number[] = [];
        const begin = async () => (takenAtEachStart.push(taken) === 60 ? all.open() : all.opened);
        queues.work('a2a.backlog', { concurrency: 100 }, begin).on('active', () => taken++);
        await all.opened;
        expect(Math.max(...takenAtEachStart.map((count, begun) => count - begun))).toBeLessThanOrEqual(8);
      }),
  );
});
