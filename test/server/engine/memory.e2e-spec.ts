import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { TaskState, textOf, type ListTasksResponse } from 'nest-a2a';
import { map, range } from 'rxjs';
import { MemoryBudget } from '../../../libs/server/src/storage/memory/memory-budget.js';
import { logs, skill, startApp, type TestApp } from '../../support/app.js';
import { eventsOf, gate, outputOf, until } from '../../support/index.js';

const MIB = 2 ** 20;
const emitted = gate();
const providers = [
  skill('ask', (_text, task) => task.inputRequired('And?'), { default: true }),
  skill('letters', (text) => range(Number(text)).pipe(map((index) => `${index % 10}`))),
  skill('objects', (text) => range(Number(text)).pipe(map((index) => ({ index })))),
  skill('large', async function* (letter) {
    for (let i = 0; i < 10; i++) yield letter.repeat(100_000);
  }),
  skill('unfinished', async (_text, task) => {
    for (let i = 0; i < 3000; i++) await task.emit(`${i} `);
    await task.progress('All out');
    emitted.open();
    await new Promise((end) => task.signal.addEventListener('abort', end));
  }),
];

describe('a process with little memory', () => {
  let agent: TestApp;
  let budget: MemoryBudget;
  beforeAll(async () => {
    agent = await startApp({ providers, options: { singleUser: true, limits: { memoryBytes: MIB } } });
    // As if its heap were small too.
    budget = Object.assign(agent.app.get(MemoryBudget), { largest: 24 * MIB });
  });
  afterEach(() => until(() => budget.used === 0 && budget.debt === 0));
  afterAll(() => agent.close());

  it('runs and reads, in turn, tasks that are each larger than its budget', async () => {
    const letters = ['a', 'b', 'é', '語'];
    const started = await Promise.all(letters.map((letter) => agent.rpc.start(letter, { skill: 'large' })));
    const tasks = await Promise.all(started.map(({ id }) => agent.rpc.untilState(id, TaskState.Completed)));
    expect(tasks.map((task, index) => outputOf(task) === letters[index].repeat(1e6))).toEqual([true, true, true, true]);
  });

  it('joins the chunks of an Observable that runs ahead, and loses none', async () => {
    const events = await eventsOf(agent.rpc.stream('200000', { skill: 'letters' }));
    const text = outputOf({ artifacts: events.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact ?? []) });
    expect([text === '0123456789'.repeat(20_000), events.length < 2100]).toEqual([true, true]);
  });

  it('fails a skill that runs further ahead than it can hold', async () => {
    const { id } = await agent.rpc.start('1000000', { skill: 'objects' });
    const list = () => agent.rpc.call<ListTasksResponse>('ListTasks', { status: TaskState.Failed });
    const { status } = await until(async () => (await list()).tasks.find((task) => task.id === id));
    expect(textOf(status.message!)).toContain('faster than the agent had memory');
  });

  it('reads a long log that is not folded yet, of a running task and of a canceled one', async () => {
    const { id } = await agent.rpc.start('go', { skill: 'unfinished' });
    await emitted.opened;
    const running = await until(async () => {
      const task = await agent.rpc.get(id);
      return task.status.message && task;
    });
    const whole = Array.from({ length: 3000 }, (_, i) => `${i} `).join('');
    expect([outputOf(running), outputOf(await agent.rpc.cancel(id))]).toEqual([whole, whole]);
  });

  it('gives the latest of a history that it could never hold, and says so in its log', async () => {
    const configuration = { historyLength: 0 };
    const { id } = await agent.rpc.send('0'.repeat(MIB), { configuration });
    for (let turn = 1; turn < 9; turn++) await agent.rpc.send(`${turn}`.repeat(MIB), { taskId: id, configuration });
    const { history } = await agent.rpc.get(id);
    expect(history!.map((each) => textOf(each)[0]).join('')).toBe('4A5A6A7A8A');
    expect(logs.findLast((line) => line.includes(id))).toContain('Left the turns before 5 out');
  });
});

describe('a page of tasks', () => {
  it('ends early by what it shows of all of their turns', async () => {
    const agent = await startApp({ providers, options: { singleUser: true } });
    try {
      const configuration = { historyLength: 0 };
      for (let i = 0; i < 3; i++) {
        const { id } = await agent.rpc.send('x'.repeat(11 * MIB), { configuration });
        await agent.rpc.send('yes', { taskId: id, configuration });
      }
      const pages = await Promise.all(
        [{}, { historyLength: 1 }].map((view) => agent.rpc.call<ListTasksResponse>('ListTasks', view)),
      );
      expect(pages.map(({ tasks, nextPageToken }) => [tasks.length, nextPageToken !== ''])).toEqual([
        [2, true],
        [3, false],
      ]);
    } finally {
      await agent.close();
    }
  });
});
