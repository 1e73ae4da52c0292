import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { A2aService, SkillError, TaskState, textOf, type ListTasksResponse } from 'nest-a2a';
import { map, range } from 'rxjs';
import { MemoryBudget } from '../../../libs/server/src/storage/memory/memory-budget.js';
import { logs, skill, startApp, type TestApp } from '../../support/app.js';
import { eventsOf, gate, outputOf, until } from '../../support/index.js';

const MIB = 2 ** 20;
const [emitted, goOn] = [gate(), gate()];
let a2a: A2aService;
const providers = [
  skill('ask', (_text, task) => task.inputRequired('And?'), { default: true }),
  skill('letters', (text) => range(Number(text)).pipe(map((index) => `${index % 10}`))),
  skill('objects', (text) => range(Number(text)).pipe(map((index) => ({ index })))),
  skill('large', async function* (letter) {
    for (let i = 0; i < 10; i++) yield letter.repeat(100_000);
  }),
  skill('lasting', async function* (ending) {
    for (let i = 0; i < 10; i++) yield `${i}`.repeat(100_000);
    await goOn.opened;
    if (ending === 'fails') throw new SkillError('No');
  }),
  skill('length', (text) => `${text.length}`, { durable: true }),
  skill(
    'parent',
    async (text, task) => outputOf(await task.idle(a2a.as(task.caller).send(text, { skillId: 'length' }))),
    { durable: true },
  ),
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
    a2a = agent.app.get(A2aService);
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

  it('keeps no large output while its run goes on, and ends the task with all of it', async () => {
    const started = await Promise.all(
      ['completes', 'fails'].map((text) => agent.rpc.start(text, { skill: 'lasting' })),
    );
    const whole = Array.from({ length: 10 }, (_, i) => `${i}`.repeat(100_000)).join('');
    for (const { id } of started) await until(async () => outputOf(await agent.rpc.get(id)) === whole);
    await until(() => budget.used < MIB / 4);
    goOn.open();
    const ended = [
      await agent.rpc.untilState(started[0].id, TaskState.Completed),
      await agent.rpc.untilState(started[1].id, TaskState.Failed),
    ];
    expect(ended.map((task) => outputOf(task) === whole)).toEqual([true, true]);
  });

  it.each(['length', 'parent'])(
    "runs the durable tasks of blocking sends that fill their caller's share (%s)",
    async (id) => {
      const send = () =>
        until(() => agent.rpc.send('x'.repeat(70_000), { skill: id, configuration: { historyLength: 0 } }));
      expect((await Promise.all(Array.from({ length: 8 }, send))).map(outputOf)).toEqual(Array(8).fill('70000'));
    },
  );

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
