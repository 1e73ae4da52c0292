import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { TaskState, type TaskContext } from 'nest-a2a';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { gate, outputOf } from '../../support/index.js';

const done: string[] = [];
const retried = { durable: true, attempts: 3, backoffMs: 1 };
const flaky = () => (done.push('flaky') > 2 ? 'ok' : Promise.reject(new Error('flaky')));
const mail = (task: TaskContext) => task.step('mail', () => ({ sent: done.push('mail'), cancel() {} }));

const providers = [
  skill('unstorable', (_text, task) => mail(task), retried),
  skill(
    'wrapped',
    (_text, task) =>
      mail(task)
        .catch(() => mail(task))
        .catch((cause) => Promise.reject(new Error('No mail', { cause }))),
    retried,
  ),
  skill(
    'nested',
    async (_text, task) => {
      const outer = () =>
        task.step('outer', async () => {
          await task.step('inner', () => (done.push('inner'), task.emit('inner ')));
          return flaky();
        });
      await task.emit(await outer().catch(outer));
      // The next attempt shows only what the steps have stored.
      if (task.attempt === 1) throw new Error('once more');
    },
    retried,
  ),
  skill('overlapping', async (_text, task) => {
    const slow = gate<string>();
    const outer = () =>
      task.step('outer', () =>
        Promise.all([task.step('slow', () => (done.push('slow'), slow.opened)), task.step('flaky', flaky)]),
      );
    return outer().catch(() => {
      const again = outer();
      slow.open('slow');
      return again;
    });
  }),
  skill('twice', (_text, task) =>
    task.step('outer', async () => [await task.step('a', () => 1), await task.step('a', () => 2)]),
  ),
  skill(
    'shrinking',
    async (_text, task) => {
      await task.emit({ attempt: task.attempt });
      if (task.attempt > 1) return;
      await task.artifact('extra').end('only in the first attempt');
      throw new Error('once more');
    },
    retried,
  ),
];

let agent: TestApp;

beforeAll(async () => void (agent = await startApp({ providers })));
beforeEach(() => void (done.length = 0));
afterAll(() => agent.close());

describe('a step whose result cannot be stored', () => {
  it.each(['unstorable', 'wrapped'])('is not done again: %s', async (skill) => {
    expect((await agent.rpc.send('go', { skill })).status.state).toBe(TaskState.Failed);
    expect(done).toEqual(['mail']);
  });
});

describe('a step that is tried again', () => {
  it('skips the finished steps inside it, and shows their output once', async () => {
    expect(outputOf(await agent.rpc.send('go', { skill: 'nested' }))).toBe('inner ok');
    expect(done).toEqual(['inner', 'flaky', 'flaky']);
  });

  it('waits for one inside it that is still running', async () => {
    const { artifacts } = await agent.rpc.send('go', { skill: 'overlapping' });
    expect(artifacts![0].parts).toEqual([{ data: ['slow', 'ok'] }]);
    expect(done).toEqual(['slow', 'flaky', 'flaky']);
  });

  it('still cannot use one name twice', async () => {
    expect((await agent.rpc.send('go', { skill: 'twice' })).status.state).toBe(TaskState.Failed);
  });
});

describe('an attempt that emits fewer artifacts', () => {
  it('leaves none of the earlier one behind', async () => {
    const task = await agent.rpc.send('go', { skill: 'shrinking' });
    expect(task.artifacts!.map(({ parts }) => parts)).toEqual([[{ data: { attempt: 2 } }]]);
    expect((await agent.rpc.get(task.id)).artifacts).toEqual(task.artifacts);
  });
});
