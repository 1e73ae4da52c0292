import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState, textOf, type ListTasksRequest, type ListTasksResponse } from 'nest-a2a';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { eventsOf, gate, message, outputOf, until, type RpcCaller } from '../../support/index.js';

const runs: string[] = [];
const release = gate();
const providers = [
  skill('echo', (text) => (runs.push(text), text), { default: true }),
  skill('slow', (text) => (runs.push(text), release.opened.then(() => text))),
  skill('ask', (_text, task) => task.inputRequired(`question ${task.turn}`)),
  skill('recall', async (_text, task) => (await task.conversation()).map(outputOf).join()),
];

const list = (rpc: RpcCaller, request: ListTasksRequest = {}) => rpc.call<ListTasksResponse>('ListTasks', request);
const listedIds = async (...args: Parameters<typeof list>) => (await list(...args)).tasks.map(({ id }) => id);
const nextMillisecond = (now = Date.now()) => until(() => Date.now() > now);

describe('identified callers', () => {
  let agent: TestApp;
  let [first, second, lister]: RpcCaller[] = [];

  beforeAll(async () => {
    agent = await startApp({ providers, options: { auth: { bearer: { first: 'a', second: 'b', lister: 'c' } } } });
    [first, second, lister] = ['a', 'b', 'c'].map((token) => agent.rpc.as(token));
  });
  afterAll(() => agent.close());

  it("cannot tell another's task from one that does not exist", async () => {
    const task = await first.send('mine', { skill: 'ask' });
    const attempts = (id: string) =>
      Promise.all([
        ...['GetTask', 'CancelTask', 'SubscribeToTask'].map((method) => second.refusal(method, { id })),
        second.refusal('SendMessage', message('yours', { taskId: id })),
      ]).then((refusals) => JSON.stringify(refusals).replaceAll(id, 'ID'));
    expect(await attempts(task.id)).toBe(await attempts(randomUUID()));
    expect(await first.get(task.id)).toEqual(task);
  });

  it('share nothing by using the same context and message ids', async () => {
    const fields = { contextId: 'session-1', messageId: '1' };
    const [mine, theirs] = [await first.send('one', fields), await second.send('one', fields)];
    await first.send('two', { contextId: 'session-1' });
    expect(theirs.id).not.toBe(mine.id);
    expect(await listedIds(second, { contextId: 'session-1' })).toEqual([theirs.id]);
    expect(outputOf(await second.send('?', { contextId: 'session-1', skill: 'recall' }))).toBe('one');
  });

  describe('who repeat a message', () => {
    it("get the first one's task, while it runs and after, and it runs once", async () => {
      const fields = { messageId: 'repeated', skill: 'slow' };
      const blocking = Array.from({ length: 5 }, () => first.send('pay', fields));
      const { id } = await first.start('pay', fields);
      const stream = await first.stream('pay', fields);
      release.open();
      const tasks = [...(await Promise.all(blocking)), await first.send('pay', fields)];
      expect(tasks.map((task) => [task.id, outputOf(task)])).toEqual(tasks.map(() => [id, 'pay']));
      expect((await eventsOf(stream)).at(-1)?.statusUpdate).toMatchObject({ taskId: id });
      expect(runs.filter((text) => text === 'pay')).toHaveLength(1);
    });

    it('get the same task when a retry orders its keys differently', async () => {
      const { id } = await first.send([{ data: { a: 1, b: 2 } }], { messageId: 'keys', metadata: { x: 1, y: 2 } });
      const retry = await first.send([{ data: { b: 2, a: 1 } }], { messageId: 'keys', metadata: { y: 2, x: 1 } });
      expect(retry.id).toBe(id);
    });

    it('get a new task for the same id with other content', async () => {
      await first.send('a', { messageId: 'reused' });
      expect(outputOf(await first.send('b', { messageId: 'reused' }))).toBe('b');
    });

    it('do not answer the next question with a retried answer', async () => {
      const { id: taskId } = await first.send('start', { skill: 'ask' });
      for (const text of ['a', 'a', 'b', 'a', 'b']) await first.send(text, { taskId, messageId: text });
      const said = (await first.get(taskId)).history?.map(textOf);
      expect(said).toEqual(['start', 'question 1', 'a', 'question 2', 'b', 'question 3']);
    });
  });

  describe('who list their tasks', () => {
    /** Newest first. */
    const ids: string[] = [];
    beforeAll(async () => {
      for (const [contextId, id] of [['x'], ['y', 'ask'], ['x', 'ask'], ['y'], ['x']]) {
        ids.unshift((await lister.send('hi', { contextId, skill: id })).id);
        await nextMillisecond();
      }
    });

    it('get the most recently changed first, without artifacts unless asked', async () => {
      const { tasks, ...page } = await list(lister);
      expect(tasks.map(({ id }) => id)).toEqual(ids);
      expect(page).toEqual({ nextPageToken: '', pageSize: 50, totalSize: 5 });
      expect(tasks[0]).not.toHaveProperty('artifacts');
      const [full] = (await list(lister, { includeArtifacts: true, historyLength: 0 })).tasks;
      expect([outputOf(full), full.history]).toEqual(['hi', undefined]);
    });

    it('filter by context, state and time', async () => {
      const status = TaskState.InputRequired;
      const statusTimestampAfter = (await lister.get(ids[1])).status.timestamp;
      expect(await listedIds(lister, { contextId: 'y' })).toEqual([ids[1], ids[3]]);
      expect(await listedIds(lister, { status })).toEqual([ids[2], ids[3]]);
      expect(await listedIds(lister, { status, contextId: 'x' })).toEqual([ids[2]]);
      expect(await listedIds(lister, { statusTimestampAfter })).toEqual(ids.slice(0, 2));
      expect(await list(lister, { status: TaskState.Failed })).toMatchObject({ tasks: [], totalSize: 0 });
    });

    it('meet each task once over the pages, though times tie and new tasks arrive', async () => {
      const contextId = 'paged';
      const made = await Promise.all(Array.from({ length: 30 }, () => first.send('hi', { contextId })));
      const pages = [await list(first, { contextId, pageSize: 7 })];
      await nextMillisecond();
      while (pages.at(-1)!.nextPageToken) {
        await first.send('new', { contextId });
        pages.push(await list(first, { contextId, pageSize: 7, pageToken: pages.at(-1)!.nextPageToken }));
      }
      expect([pages[0].totalSize, pages.map(({ tasks }) => tasks.length)]).toEqual([30, [7, 7, 7, 7, 2]]);
      expect(new Set(pages.flatMap(({ tasks }) => tasks))).toEqual(
        new Set(made.map((task) => ({ ...task, artifacts: undefined }))),
      );
    });

    it("get nothing of another's with that one's page token, and a refusal for a made-up one", async () => {
      const { nextPageToken: pageToken } = await list(lister, { pageSize: 1 });
      expect((await listedIds(second, { pageToken })).filter((id) => ids.includes(id))).toEqual([]);
      expect((await lister.refusal('ListTasks', { pageToken: 'next' })).message).toContain('pageToken');
    });
  });
});

describe('anonymous callers', () => {
  let agent: TestApp;
  beforeAll(async () => {
    agent = await startApp({ providers });
  });
  afterAll(() => agent.close());

  it('list only within a context whose id cannot be guessed', async () => {
    const task = await agent.rpc.send('hi');
    await agent.rpc.send('hi', { contextId: 'session-1' });
    expect(await listedIds(agent.rpc, { contextId: task.contextId })).toEqual([task.id]);
    expect(await list(agent.rpc)).toMatchObject({ tasks: [], totalSize: 0 });
    expect(await list(agent.rpc, { contextId: 'session-1' })).toMatchObject({ tasks: [], totalSize: 0 });
  });

  it('are told why a skill cannot read a context whose id can be guessed', async () => {
    const { contextId } = await agent.rpc.send('hi');
    expect(outputOf(await agent.rpc.send('?', { contextId, skill: 'recall' }))).toBe('hi');
    const { status } = await agent.rpc.send('?', { contextId: 'session-1', skill: 'recall' });
    expect(status.state).toBe('TASK_STATE_FAILED');
    expect(status.message?.parts[0].text).toMatch(/at least 32 characters.*authenticates.*singleUser/);
  });

  it("never reach another's task by sending the same message", async () => {
    const [one, two] = await Promise.all([1, 2].map(() => agent.rpc.send('hi', { messageId: '1' })));
    expect(one.id).not.toBe(two.id);
  });
});
