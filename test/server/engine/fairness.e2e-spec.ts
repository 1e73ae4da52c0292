import { TaskState } from '@a2a/protocol';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { A2aService, type SkillOptions, type TaskContext } from 'nest-a2a';
import { Queues } from '../../../libs/server/src/storage/queues/queues.js';
import { TaskLines } from '../../../libs/server/src/storage/queues/task-lines.js';
import { skill, type TestApp } from '../../support/app.js';
import { gate, hasPostgres, skipUnless, until } from '../../support/index.js';
import { BACKENDS, withReplicas } from '../../support/fleet/backends.js';

/** Skills whose tasks say when they begin, and end when the test lets them. A task's text names it. */
function turnstile(skills: Record<string, Partial<SkillOptions>>) {
  const begun: string[] = [];
  const ends: (() => void)[] = [];
  const handler = (text: string) => (begun.push(text), new Promise<void>((end) => ends.push(end)));
  return {
    begun,
    providers: Object.entries(skills).map(([id, options]) => skill(id, handler, { durable: true, ...options })),
    /** Frees one slot at a time, and waits until it has been given out. */
    pass: async (count: number) => {
      for (let passed = 0; passed < count; passed++) {
        const before = begun.length;
        ends.shift()!();
        await until(() => begun.length > before);
      }
    },
  };
}

/** The first letter of a task's name is its caller. */
async function queue({ app }: TestApp, skillId: string, names: string) {
  for (const name of names.split(' ')) await app.get(A2aService).as(name[0]).send(name, { skillId, wait: false });
}

const queueOf = ({ app }: TestApp, id: string) => app.get(Queues).queue(`a2a.default.${id}`);

/** Until a full worker has seen that the skill has work, and given its jobs back. */
const standsBy = (agent: TestApp, id: string) =>
  until(async () => {
    const jobs = queueOf(agent, id);
    return (await jobs.getWaiting()).some((job) => job.attemptsStarted) && (await jobs.getActiveCount()) === 0;
  });

skipUnless(hasPostgres, describe)('free slots', () => {
  it.concurrent.each(BACKENDS)("go round the callers, and take each one's tasks in order (%s)", (backend) =>
    withReplicas(backend, async ({ start }) => {
      const { begun, providers, pass } = turnstile({ work: { concurrency: 1 } });
      const api = await start({ providers, options: { role: 'api' } });
      await queue(api, 'work', 'a1 a2 a3 a4 a5 b1 b2');
      await start({ providers, options: { role: 'worker' } });
      await until(() => begun.length === 1);
      await pass(2);
      await queue(api, 'work', 'c1');
      await pass(5);
      expect(begun.join(' ')).toBe('a1 b1 a2 b2 c1 a3 a4 a5');
    }),
  );

  it.concurrent.each(BACKENDS)('of any worker go to a caller who comes behind a backlog (%s)', (backend) =>
    withReplicas(backend, async ({ start }) => {
      const { begun, providers, pass } = turnstile({ work: { concurrency: 2 } });
      const [one, two] = await Promise.all([start({ providers }), start({ providers })]);
      await queue(one, 'work', Array.from({ length: 20 }, (_, n) => `a${n}`).join(' '));
      await until(() => begun.length === 4);
      await queue(two, 'work', 'b0');
      await pass(2);
      expect(begun.slice(4)).toEqual(['b0', 'a4']);
      await until(async () => (await queueOf(one, 'work').getWaitingCount()) >= 15);
    }),
  );

  it.concurrent.each(BACKENDS)('go round callers, not skills, in a worker that is full (%s)', (backend) =>
    withReplicas(backend, async ({ start }) => {
      const { begun, providers, pass } = turnstile({ hog: {}, x: {}, y: {}, z: {}, urgent: { priority: 1 } });
      const agent = await start({ providers, options: { workerConcurrency: 1 } });
      await queue(agent, 'hog', 'h');
      await until(() => begun.length === 1);
      await queue(agent, 'x', 'a1 a2');
      await queue(agent, 'y', 'a3');
      await queue(agent, 'z', 'a4 b1 b2 b3');
      await queue(agent, 'urgent', 'u1 u2');
      await Promise.all(['x', 'y', 'z', 'urgent'].map((id) => standsBy(agent, id)));
      await pass(9);
      expect(begun.join(' ')).toBe('h u1 u2 a1 b1 a2 b2 a3 b3 a4');
    }),
  );

  it.concurrent('go to no task of a queue that was paused while the worker was full', () =>
    withReplicas('postgres', async ({ start }) => {
      const { begun, providers, pass } = turnstile({ hog: {}, paused: { priority: 1 }, other: {} });
      const agent = await start({ providers, options: { workerConcurrency: 1 } });
      await queue(agent, 'hog', 'h');
      await until(() => begun.length === 1);
      await queue(agent, 'paused', 'p');
      await queue(agent, 'other', 'o');
      await standsBy(agent, 'paused');
      await queueOf(agent, 'paused').pause();
      await pass(1);
      await queueOf(agent, 'paused').resume();
      await pass(1);
      expect(begun).toEqual(['h', 'o', 'p']);
    }),
  );

  it.concurrent('are given out under a rate limit however long the search for tasks takes', () =>
    withReplicas('postgres', async ({ start }) => {
      const { begun, providers } = turnstile({ work: { rateLimit: { max: 2, perMs: 3_600_000 } } });
      const agent = await start({ providers });
      const lines = agent.app.get(TaskLines);
      const fronts = lines.fronts.bind(lines);
      lines.fronts = (...args) => sleep(700).then(() => fronts(...args));
      await queue(agent, 'work', 'a1 a2 a3');
      await until(() => begun.length === 2);
      expect(begun).toEqual(['a1', 'a2']);
    }),
  );

  it.concurrent("go round also when one caller's runs all want back the slots that they lent", () =>
    withReplicas('postgres', async ({ start, database }) => {
      const [waited, hog] = [gate(), gate()];
      const order: string[] = [];
      let waiting = 0;
      const work = async (text: string, task: TaskContext) => {
        if (text.startsWith('a')) await task.idle((waiting++, waited.opened));
        order.push(text);
        if (text === 'h') await hog.opened;
      };
      const providers = ['work', 'other'].map((id) => skill(id, work, { durable: true }));
      const agent = await start({ providers, options: { workerConcurrency: 1 } });
      await queue(agent, 'work', 'a1 a2 a3');
      await until(() => waiting === 3);
      await queue(agent, 'work', 'h');
      await until(() => order.length === 1);
      waited.open();
      await queue(agent, 'other', 'b1');
      await standsBy(agent, 'other');
      hog.open();
      const completed = 'SELECT FROM a2a.task WHERE state = $1';
      await until(async () => (await database.query(completed, [TaskState.Completed])).length === 5);
      expect(order.join(' ')).toBe('h a1 b1 a2 a3');
    }),
  );
});
