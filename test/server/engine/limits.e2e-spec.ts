import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parts, TaskState, textOf, type TaskAborted } from 'nest-a2a';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { message, outputOf } from '../../support/index.js';

const MIB = 2 ** 20;
const nested = (levels: number): unknown => (levels === 0 ? 1 : [nested(levels - 1)]);

let signal: AbortSignal;
const providers = [
  skill('echo', (_text, task) => parts(...task.message.parts), { default: true }),
  skill('endless', function* () {
    for (;;) yield 'x'.repeat(100);
  }),
  skill('chatty', async (_text, task) => {
    for (;;) await task.progress();
  }),
  skill('callback', (_text, task) => new Promise(() => setImmediate(() => void task.emit('x'.repeat(2000))))),
  skill('stubborn', async (_text, task) => {
    try {
      await task.emit('x'.repeat(2000));
    } catch {
      return 'Done';
    }
    return 'Unreachable';
  }),
  skill('hoard', (text, task) => {
    task.state.notes = 'x'.repeat(Number(text));
    return task.inputRequired('More?');
  }),
  skill('label', (text, task) => task.annotate({ note: 'x'.repeat(Number(text)) })),
  skill('again', function* (_text, task) {
    yield 'x'.repeat(600);
    return task.inputRequired('More?');
  }),
  skill('hang', (_text, task) => new Promise(() => (signal = task.signal)), { timeLimitMs: 30 }),
  skill('ask', (_text, task) => task.inputRequired('More?')),
];

describe('the default limits', () => {
  let agent: TestApp;
  beforeAll(async () => {
    agent = await startApp({ providers });
  });
  afterAll(() => agent.close());

  it('take a body of almost 16 MiB, and answer a larger one with 413', async () => {
    const text = 'x'.repeat(16 * MIB - 1000);
    const { id } = await agent.rpc.start(text, { configuration: { historyLength: 0 } });
    expect(outputOf(await agent.rpc.untilState(id, TaskState.Completed)) === text).toBe(true);
    const response = await agent.rpc.request('SendMessage', message('x'.repeat(16 * MIB)));
    expect(response.status).toBe(413);
    expect(await response.json()).toMatchObject({ error: { message: expect.stringContaining(`${16 * MIB} bytes`) } });
  });

  // The params, the message, its parts and the part are four levels.
  it.each([
    ['levels', 100, (n: number) => message([{ data: nested(n - 4) }])],
    ['items', 1000, (n: number) => message(Array.from({ length: n }, () => ({ text: 'a' })))],
    ['characters', 256, (n: number) => message('a', { contextId: '語'.repeat(n) })],
  ])('take as many %s as %d, and name the limit past it', async (unit, limit, paramsOf) => {
    expect(await agent.rpc.call('SendMessage', paramsOf(limit))).toHaveProperty('task');
    expect(await agent.rpc.refusal('SendMessage', paramsOf(limit + 1))).toMatchObject({
      code: -32602,
      message: expect.stringContaining(`limit of ${limit} ${unit}`),
    });
  });

  it("fail a turn at its skill's time limit, and tell its signal why", async () => {
    const { status } = await agent.rpc.send('go', { skill: 'hang' });
    expect([status.state, textOf(status.message!)]).toEqual([TaskState.Failed, expect.stringContaining('30 ms')]);
    expect((signal.reason as TaskAborted).kind).toBe('time-limit');
  });
});

describe('limits that the options set', () => {
  let agent: TestApp;
  beforeAll(async () => {
    agent = await startApp({
      providers,
      options: { limits: { bodyBytes: 1000, outputBytes: 1000, inputBytes: 2400 } },
    });
  });
  afterAll(() => agent.close());

  it('refuse a body whose length was not announced', async () => {
    const body = new Blob([JSON.stringify(message('x'.repeat(200_000)))]).stream();
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(agent.rpc.url, { method: 'POST', headers, body, duplex: 'half' });
    expect([response.status, await response.text()]).toEqual([413, expect.stringContaining('1000 bytes')]);
  });

  it.each(['endless', 'chatty', 'callback', 'stubborn', 'hoard', 'label'])(
    'fail the skill %s for storing too much',
    async (id) => {
      const task = await agent.rpc.send('2000', { skill: id });
      expect(task.status.state).toBe(TaskState.Failed);
      expect(textOf(task.status.message!)).toContain('limit of 1000 bytes');
      expect(JSON.stringify(task).length).toBeLessThan(2000);
    },
  );

  it("count the output of all of a task's turns, and its state only once", async () => {
    const again = await agent.rpc.send('go', { skill: 'again' });
    expect((await agent.rpc.send('yes', { taskId: again.id })).status.state).toBe(TaskState.Failed);
    const hoard = await agent.rpc.send('600', { skill: 'hoard' });
    expect((await agent.rpc.send('yes', { taskId: hoard.id })).status.state).toBe(TaskState.InputRequired);
  });

  it("refuse an answer that takes a task's messages past their limit, and leave the task waiting", async () => {
    const { id } = await agent.rpc.send('x'.repeat(700), { skill: 'ask' });
    await agent.rpc.send('x'.repeat(700), { taskId: id });
    const response = await agent.rpc.request('SendMessage', message('x'.repeat(700), { taskId: id }));
    expect([response.status, await response.text()]).toEqual([413, expect.stringContaining('limit of 2400 bytes')]);
    expect((await agent.rpc.send('short', { taskId: id })).history).toHaveLength(6);
  });
});
