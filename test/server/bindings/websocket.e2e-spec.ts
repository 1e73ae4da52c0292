import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState } from 'nest-a2a';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { WebSocket, WebSocketServer } from 'ws';
import { skill, type TestApp } from '../../support/app.js';
import { message, until } from '../../support/index.js';
import { ADAPTERS, holdOf, startAgents } from './fixtures.js';
import { Socket } from './ways/index.js';

const PAGE = 'https://app.example.com';
const CHUNK = 'x'.repeat(2 ** 16);

async function hold(socket: Socket) {
  const name = randomUUID();
  const id = socket.request('SendStreamingMessage', message(name, { skill: 'hold' }));
  const { task } = (await socket.reply(id)).result as any;
  return { id, taskId: task.id, release: () => holdOf(name).open() };
}

const ended = (socket: Socket, id: number) => until(() => socket.about(id).at(-1)?.method === 'ws/StreamEnd');

describe.each(ADAPTERS)('WebSocket on %s', (adapter) => {
  let app: TestApp;
  const open = (headers = {}, protocols?: string[]) =>
    Socket.open({ url: app.rpc.url, token: 'alice', headers: { 'a2a-version': '1.0', ...headers } }, protocols);

  beforeAll(async () => {
    app = await startAgents({
      adapter,
      providers: [
        skill('flood', async function* () {
          for (let i = 0; i < 200; i++) yield CHUNK;
        }),
      ],
      options: {
        agent: { name: 'Test', description: 'Under test', extensions: [{ uri: 'urn:trace' }] },
        bindings: { webSocket: { origins: [PAGE] } },
        limits: { socketRequests: 2, bodyBytes: 2000 },
      },
    });
  });
  afterAll(() => app.close());

  it('answers each bad message by itself, and the open stream goes on', async () => {
    const socket = await open();
    const { id, release } = await hold(socket);
    const call = (more: object) =>
      JSON.stringify({ jsonrpc: '2.0', id: 'bad', method: 'GetTask', params: { id: 'x' }, ...more });
    for (const [text, expected] of [
      ['{', { id: null, error: { code: -32700 } }],
      ['[]', { id: null, error: { code: -32600 } }],
      [call({ id }), { id: null, error: { code: -32600 } }],
      [call({ method: 'ws/Authenticate' }), { id: 'bad', error: { code: -32601 } }],
      [call({ params: {} }), { id: 'bad', error: { code: -32602 } }],
      [call({ serviceParams: { a: '1', A: '2' } }), { id: 'bad', error: { code: -32600 } }],
      [call({ serviceParams: { 'A2A-Version': '0.3' } }), { id: 'bad', error: { code: -32009 } }],
    ] as const) {
      const errors = () => socket.received.filter(({ error }) => error);
      const before = errors().length;
      socket.ws.send(text);
      expect(await until(() => errors()[before])).toMatchObject(expected);
    }
    release();
    await ended(socket, id);
    expect(socket.about(id).at(-2)).toMatchObject({
      result: { statusUpdate: { status: { state: TaskState.Completed } } },
    });
  });

  it('ends a stream on ws/CancelStream, and not its task', async () => {
    const socket = await open();
    const { id, taskId, release } = await hold(socket);
    for (const params of [undefined, { id: 'unknown' }, { id }]) {
      socket.ws.send(JSON.stringify({ jsonrpc: '2.0', method: 'ws/CancelStream', params }));
    }
    await ended(socket, id);
    release();
    await app.rpc.as('alice').untilState(taskId, TaskState.Completed);
    expect(socket.received.filter(({ error }) => error)).toEqual([]);
  });

  it("takes a message's own extensions and last event", async () => {
    const socket = await open();
    const serviceParams = { 'A2A-Extensions': 'urn:trace' };
    const { task } = (
      await socket.reply(socket.request('SendMessage', message('', { skill: 'extensions' }), { serviceParams }))
    ).result as any;
    const resumed = socket.request('SubscribeToTask', { id: task.id }, { serviceParams: { 'last-event-id': '1' } });
    await ended(socket, resumed);
    expect(task.artifacts[0].parts).toEqual([{ text: '[urn:trace]' }]);
  });

  it('refuses requests past the limit for a connection, until one has ended', async () => {
    const socket = await open();
    const [first, second] = [await hold(socket), await hold(socket)];
    const { error } = await socket.reply(socket.request('ListTasks'));
    expect(error).toMatchObject({ code: -32000, data: [{ reason: 'WS_TOO_MANY_IN_FLIGHT' }] });
    first.release();
    await ended(socket, first.id);
    expect(await socket.call('GetTask', { id: second.taskId })).toMatchObject({ id: second.taskId });
    second.release();
  });

  it('gives a reader who stalls everything once it reads again', async () => {
    const socket = await open();
    const contextId = randomUUID();
    socket.ws.pause();
    const id = socket.request('SendStreamingMessage', message('', { skill: 'flood', contextId }));
    const status = TaskState.Completed;
    await until(async () => (await app.rpc.as('alice').call<any>('ListTasks', { contextId, status })).totalSize);
    socket.ws.resume();
    await ended(socket, id);
    const lengths = socket
      .about(id)
      .map(({ result }: any) => result?.artifactUpdate?.artifact.parts[0].text.length ?? 0);
    expect(lengths.reduce((sum, length) => sum + length)).toBe(200 * CHUNK.length);
  });

  it.each([
    ['binary', Buffer.from('{}'), 1003],
    ['too large', ' '.repeat(2001), 1009],
  ])('closes on a message that is %s', async (_case, data, code) => {
    const socket = await open();
    socket.ws.send(data);
    expect(await socket.closed).toBe(code);
  });

  it('lets in its own pages and the listed ones, and refuses other handshakes', async () => {
    await Promise.all([open({ origin: app.url }), open({ origin: PAGE })]);
    for (const origin of ['https://other.example.com', 'null']) await expect(open({ origin })).rejects.toThrow(/403/);
    await expect(open({ 'a2a-version': '9.0' })).rejects.toThrow(/400/);
    await expect(open({}, ['chat'])).rejects.toThrow(/400/);
    expect((await fetch(`${app.rpc.url}/ws`, { headers: { authorization: 'Bearer alice' } })).status).toBe(400);
  });

  it('serves a request that offers another upgrade as an ordinary one', async () => {
    const headers = {
      connection: 'Upgrade',
      upgrade: 'h2c',
      'content-type': 'application/json',
      authorization: 'Bearer alice',
    };
    const posted = request(app.rpc.url, { method: 'POST', headers, agent: false });
    posted.end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'SendMessage', params: message('hi') }));
    expect(await json((await once(posted, 'response'))[0])).toHaveProperty('result.task');
    await expect(Socket.open({ url: app.url })).rejects.toThrow(/404/);
  });

  it("lives beside a gateway of the host's that refuses every other path", async () => {
    const gateway = new WebSocketServer({ server: app.app.getHttpServer(), path: '/chat' });
    gateway.on('connection', (client) => client.close(1000, 'from the host'));
    try {
      const [, reason] = await once(new WebSocket(`${app.url.replace('http', 'ws')}/chat`), 'close');
      expect(String(reason)).toBe('from the host');
      expect(await (await open()).call('SendMessage', message('hi'))).toHaveProperty('task');
    } finally {
      gateway.close();
    }
  });

  it('ends its streams and says that it is going away at shutdown', async () => {
    const socket = await open();
    const { id } = await hold(socket);
    await app.close();
    expect([await socket.closed, socket.about(id).at(-1)!.method]).toEqual([1001, 'ws/StreamEnd']);
  });
});

describe('a WebSocket that stays open', () => {
  let app: TestApp;
  const known = new Set(['Bearer alice', 'Bearer bob']);
  beforeAll(async () => {
    const auth = ({ headers }: any) => (known.has(headers.authorization) ? { id: headers.authorization } : null);
    app = await startAgents({ options: { auth, keepAliveMs: 500 } });
  });
  afterAll(() => app.close());

  const EXPIRED = { error: { code: -32000, data: [{ reason: 'WS_CREDENTIALS_EXPIRED' }] } };

  it('is closed by the first request after its credentials were revoked', async () => {
    const socket = await Socket.open({ url: app.rpc.url, token: 'bob' });
    const { id } = await hold(socket);
    known.delete('Bearer bob');
    const late = socket.request('ListTasks');
    expect(await socket.closed).toBe(4001);
    expect([socket.about(id).at(-1), socket.about(late).at(-1)]).toMatchObject([EXPIRED, EXPIRED]);
  });

  it('is dropped when its peer answers no ping', async () => {
    const headers = { authorization: 'Bearer alice' };
    const [code] = await once(
      new WebSocket(`${app.rpc.url.replace('http', 'ws')}/ws`, { headers, autoPong: false }),
      'close',
    );
    expect(code).toBe(1006);
  });
});
