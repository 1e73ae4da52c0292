import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { A2aClient, replyText, TaskState, type A2aClientOptions } from 'nest-a2a/client';
import { outputOf, Program, RecordingWebhook } from '../support/index.js';
import { collect, counted, FaultyLink, OFFICIAL_AGENTS, printed } from './fixtures.js';

let agents: Program;
beforeAll(async () => void (agents = await Program.start(OFFICIAL_AGENTS)));
afterAll(() => agents.kill());

describe.each([
  { title: '1.0 over JSON-RPC', path: '/v1', endpoint: '/v1/rpc', binding: undefined },
  { title: '1.0 over REST', path: '/v1', endpoint: '/v1/rest', binding: 'HTTP+JSON' as const },
  { title: '0.3', path: '/v0.3', endpoint: '/v0.3/rpc', binding: undefined },
])("the client, against the official SDK's server in $title", ({ path, endpoint, binding }) => {
  const client = (options?: Partial<A2aClientOptions>) =>
    new A2aClient({ url: agents.url + path, binding, ...options });

  it('reads the card in 1.0 form', async () => {
    const card = await client().card();
    expect(card.skills).toEqual([{ id: 'paint', name: 'Paint', description: 'Paints', tags: [] }]);
    expect(card.supportedInterfaces[0]).toMatchObject({ url: `${agents.url}${path}/rpc`, protocolBinding: 'JSONRPC' });
  });

  it('sends and gets every kind of part as plain objects', async () => {
    const parts = [
      { text: 'naïve 🎨' },
      { data: { snake_case: [1, null] } },
      { raw: 'AAEC/w==', filename: 'a.bin', mediaType: 'application/octet-stream' },
      { url: 'https://files.example/a.png', mediaType: 'image/png' },
    ];
    const { task } = await client().send(parts);
    expect(task).toMatchObject({ status: { state: TaskState.Completed } });
    expect((await client().get(task!.id)).artifacts).toEqual([{ artifactId: 'output', parts }]);
  });

  it('gives a plain reply as a message', async () => {
    expect(replyText(await client().send('hello'))).toBe('Hello yourself');
    expect((await collect(client().stream('hello'))).map(replyText)).toEqual(['Hello yourself']);
  });

  it('gives the text of an answer that the server keeps as one part for each chunk', async () => {
    expect(replyText(await client().send('count 3'))).toBe('0 1 2 ');
  });

  it('ends a stream at a question, and streams the answer', async () => {
    const { statusUpdate } = (await collect(client().stream('ask'))).at(-1)!;
    expect(statusUpdate!.status.state).toBe(TaskState.InputRequired);
    const events = await collect(client().stream('blue', { taskId: statusUpdate!.taskId }));
    expect(printed(events)).toBe('blue');
    expect(events.at(-1)!.statusUpdate).toMatchObject({
      taskId: statusUpdate!.taskId,
      status: { state: TaskState.Completed },
    });
  });

  it('subscribes to a running task, cancels it, and subscribes to it once it is over', async () => {
    const { id } = (await client().send('hold', { returnImmediately: true })).task!;
    const events = await collect(client().subscribe(id), ({ task }) => task && client().cancel(id));
    expect(events.at(-1)!.statusUpdate!.status.state).toBe(TaskState.Canceled);
    expect(await collect(client().subscribe(id))).toMatchObject([{ task: { status: { state: TaskState.Canceled } } }]);
  });

  it('gives typed errors', async () => {
    const { task } = await client().send('done');
    await expect(client().get('missing')).rejects.toMatchObject({ name: 'A2aClientError', reason: 'TASK_NOT_FOUND' });
    await expect(collect(client().subscribe('missing'))).rejects.toMatchObject({ reason: 'TASK_NOT_FOUND' });
    await expect(client().cancel(task!.id)).rejects.toMatchObject({ reason: 'TASK_NOT_CANCELABLE' });
    await expect(client().send('hold', { timeoutMs: 50 })).rejects.toMatchObject({ reason: 'TIMEOUT' });
    await expect(collect(client().stream('hold', { timeoutMs: 200 }))).rejects.toMatchObject({ reason: 'TIMEOUT' });
  });

  it('manages push configs, and registers its listener once for each task', async () => {
    const webhook = await RecordingWebhook.start();
    const agent = client({ listener: { url: webhook.url, token: 'secret' } });
    try {
      const { id } = (await agent.send('ask')).task!;
      await agent.send('blue', { taskId: id });
      await webhook.received(
        ({ body, headers }) => /completed/i.test(body) && headers['x-a2a-notification-token'] === 'secret',
      );
      const extra = await agent.createPushConfig(id, { id: 'extra', url: webhook.url });
      expect(await agent.getPushConfig(id, 'extra')).toEqual(extra);
      expect(await agent.listPushConfigs(id)).toMatchObject([{ id: 'listener' }, { id: 'extra' }]);
      await agent.deletePushConfig(id, 'extra');
      expect(await agent.listPushConfigs(id)).toHaveLength(1);
    } finally {
      await webhook.close();
    }
  });

  it.each(['cut', 'silence'] as const)('resumes a stream after a %s, with no loss or doubling', async (fault) => {
    const link = await FaultyLink.to(agents.port);
    try {
      const stream = client({ endpoint: link.url + endpoint, idleTimeoutMs: 200 }).stream('count 60');
      const events = await collect(stream, (_event, index) => [5, 30].includes(index) && link[fault]());
      expect(printed(events)).toBe(counted(60));
      expect(events.filter(({ task }) => task)).toHaveLength(1);
      expect(events.at(-1)!.statusUpdate!.status.state).toBe(TaskState.Completed);
    } finally {
      await link.close();
    }
  });

  it('reads an event of megabytes', async () => {
    expect(printed(await collect(client().stream('large')))).toHaveLength(5 * 2 ** 20);
  });
});

describe('the client', () => {
  it('streams over REST in 0.3, whose events only the SDK can read', async () => {
    const client = new A2aClient({ url: `${agents.url}/v0.3`, binding: 'HTTP+JSON' });
    expect(printed(await collect(client.stream('count 5')))).toBe(counted(5));
  });

  it('lists tasks in 1.0, and says that 0.3 cannot', async () => {
    const agent = new A2aClient({ url: `${agents.url}/v1` });
    const { task } = await agent.send('listed');
    const { tasks, nextPageToken } = await agent.list({ contextId: task!.contextId, includeArtifacts: true });
    expect([tasks.map(outputOf), nextPageToken]).toEqual([['listed'], '']);
    await expect(new A2aClient({ url: `${agents.url}/v0.3` }).list()).rejects.toMatchObject({
      reason: 'METHOD_NOT_FOUND',
    });
  });

  it('polls an agent that does not stream', async () => {
    const events = await collect(new A2aClient({ url: `${agents.url}/no-streams` }).stream('count 20'));
    expect(printed(events)).toBe(counted(20));
    expect(events.at(-1)!.statusUpdate!.status.state).toBe(TaskState.Completed);
  });

  it('gives up on a stream whose agent stays away', async () => {
    const link = await FaultyLink.to(agents.port);
    const agent = new A2aClient({
      url: `${agents.url}/v1`,
      endpoint: `${link.url}/v1/rpc`,
      reconnectForMs: 100,
      retries: 0,
    });
    const events = collect(agent.stream('hold'), ({ task }) => task && link.close());
    await expect(events).rejects.toMatchObject({ reason: 'UNREACHABLE' });
  });
});
