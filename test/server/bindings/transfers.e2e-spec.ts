import * as sdk from '@a2a-js/sdk';
import { A2AService } from '@a2a-js/sdk/server/grpc';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { A2aService, type AgentCard } from 'nest-a2a';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { connect as connectHttp2 } from 'node:http2';
import { connect } from 'node:net';
import { MemoryBudget } from '../../../libs/server/src/storage/memory/memory-budget.js';
import { skill, type TestApp } from '../../support/app.js';
import { LOOPBACK, message, outputOf, until } from '../../support/index.js';
import { holdOf, startAgents } from './fixtures.js';
import { Socket, WAY_NAMES, WAYS } from './ways/index.js';

const MIB = 2 ** 20;
const envelope = (method: string, params: object) => JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });

let app: TestApp;
let budget: MemoryBudget;
/** More than the kernel's buffers take. */
const flood = skill('flood', (_text, task) => task.inputRequired('x'.repeat(6 * MIB)));

async function start(limits: object, setup: Parameters<typeof startAgents>[0] = {}) {
  app = await startAgents({ ...setup, providers: [flood], options: { limits, ...setup.options } });
  budget = app.app.get(MemoryBudget);
}

/** Sends a request's head and some bytes. */
function post(
  token: string,
  length: number,
  bytes: string,
  socket = connect(Number(new URL(app.url).port), LOOPBACK).on('error', () => {}),
) {
  const headers = [
    'host: localhost',
    'content-type: application/json',
    'a2a-version: 1.0',
    `authorization: Bearer ${token}`,
  ];
  socket.write(`POST /a2a HTTP/1.1\r\n${headers.join('\r\n')}\r\ncontent-length: ${length}\r\n\r\n${bytes}`);
  return socket;
}

/** Opens a call that reads nothing, and sends its bytes. */
async function callGrpc(token: string, { path }: { path: string }, bytes: Buffer, length = bytes.length) {
  const card = (await (await fetch(`${app.url}/.well-known/agent-card.json`)).json()) as AgentCard;
  const { url } = card.supportedInterfaces.find(({ protocolBinding }) => protocolBinding === 'GRPC')!;
  const session = connectHttp2(`http://${url}`).on('error', () => {});
  const headers = { ':method': 'POST', ':path': path, 'content-type': 'application/grpc', te: 'trailers' };
  const stream = session.request({ ...headers, authorization: `Bearer ${token}` }).on('error', () => {});
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(length, 1);
  stream.write(Buffer.concat([prefix, bytes]));
  if (length === bytes.length) stream.end();
  return { stream, destroy: () => session.destroy() };
}

describe('with a budget that is smaller than its messages', () => {
  beforeAll(() =>
    start(
      { memoryBytes: MIB, jsonValues: 5000 },
      {
        configure: (nest) =>
          nest.use(({ headers }: IncomingMessage, _response: unknown, next: () => void) => {
            if (headers.cookie) headers.authorization = `Bearer ${headers.cookie}`;
            next();
          }),
      },
    ),
  );
  afterEach(() => until(() => budget.used < 100_000));
  afterAll(() => app.close());

  it.each(WAY_NAMES)('%s carries one both ways, and refuses one of too many values', async (name) => {
    const way = await WAYS[name]({ url: app.rpc.url, token: 'alice' });
    const text = 'é"'.repeat(200_000);
    expect(outputOf((await way.send(message(text))).task!) === text).toBe(true);
    const rows = (length: number) => message([{ data: { rows: Array.from({ length }, (_, id) => ({ id })) } }]);
    expect((await way.send(rows(2400))).task).toBeDefined();
    // A socket cannot say which request it refuses, without reading it.
    if (!name.includes('WebSocket'))
      await expect(way.send(rows(2600))).rejects.toThrow(/limit of 5000 JSON values|413/);
  });

  it('a WebSocket refuses a message of too many values, and stays open', async () => {
    const socket = await Socket.open({ url: app.rpc.url, token: 'alice' });
    socket.request('SendMessage', message([{ data: Array(5000).fill(0) }]));
    expect((await socket.reply(null)).error!.message).toContain('limit of 5000 JSON values');
    expect(await socket.call('SendMessage', message('hi'))).toHaveProperty('task');
    socket.ws.close();
  });

  it('bodies of unknown length take turns', async () => {
    const send = async (text: string) => {
      const body = new Blob([envelope('SendMessage', message(text, { skill: 'reply' }))]).stream();
      const headers = { 'content-type': 'application/json', 'a2a-version': '1.0', authorization: 'Bearer alice' };
      return (await (await fetch(app.rpc.url, { method: 'POST', headers, body, duplex: 'half' })).text()).includes(
        text,
      );
    };
    expect(await Promise.all(['a', 'b'].map((letter) => send(letter.repeat(400_000))))).toEqual([true, true]);
  });

  it('a long request with wrong credentials is refused before its body has come', async () => {
    const socket = post('nobody', 15 * MIB, '{');
    expect(String((await once(socket, 'data'))[0])).toMatch(/^HTTP\/1.1 401/);
    socket.destroy();
    const call = await callGrpc('nobody', A2AService.sendMessage, Buffer.alloc(10), 15 * MIB);
    expect((await once(call.stream, 'response'))[0]).toMatchObject({ 'grpc-status': '16' });
    call.destroy();
  });

  it('a request that is dropped behind another on its connection gives its memory back', async () => {
    const [first, second] = [
      envelope('SendMessage', message('dropped', { skill: 'hold' })),
      envelope('SendMessage', message('x'.repeat(100_000))),
    ];
    const socket = post('alice', second.length, second, post('alice', first.length, first));
    await until(() => budget.used > 400_000);
    socket.destroy();
    holdOf('dropped').open();
    expect(await until(() => budget.used < 100_000)).toBe(true);
  });

  it("a long request is read after all if the app's middleware gives it credentials", async () => {
    const text = 'x'.repeat(50_000);
    expect(outputOf(await app.rpc.with({ cookie: 'bob' }).send(text))).toBe(text);
  });
});

it('takes no memory on the word of a caller whom only the app can identify', async () => {
  await start({ memoryBytes: 64 * MIB }, { options: { auth: () => ({ id: 'alice' }) } });
  const strangers = [1, 2, 3].map(() => post('nobody', 15 * MIB, '{'));
  try {
    await until(() => budget.used > 200_000);
    expect(budget.used).toBeLessThan(MIB);
    expect(outputOf(await app.rpc.send('x'.repeat(MIB)))).toHaveLength(MIB);
  } finally {
    for (const socket of strangers) socket.destroy();
    await app.close();
  }
});

describe('a caller who stalls', () => {
  let id: string;
  beforeAll(async () => {
    await start({ stallMs: 1000 });
    ({ id } = await app.app.get(A2aService).as('alice').send('go', { skillId: 'flood' }));
  });
  afterAll(() => app.close());

  const ask = (method: string) => {
    const body = envelope(method, { id });
    return post('alice', body.length, body).pause();
  };
  const overSocket = async (act: (socket: Socket) => unknown) => {
    const socket = await Socket.open({ url: app.rpc.url, token: 'alice' });
    act(socket);
    return { destroy: () => socket.ws.terminate() };
  };
  const readGrpc = (method: 'getTask' | 'subscribeToTask') =>
    callGrpc(
      'alice',
      A2AService[method],
      A2AService.getTask.requestSerialize(sdk.GetTaskRequest.fromJSON({ id }) as never),
    );

  it.each<[string, () => { destroy(): unknown } | Promise<{ destroy(): unknown }>]>([
    ['an upload', () => post('alice', 2 * MIB, ' '.repeat(MIB))],
    ['a reply', () => ask('GetTask')],
    ['a stream', () => ask('SubscribeToTask')],
    ['a WebSocket message', () => overSocket(({ ws }) => ws.send(' '.repeat(MIB), { fin: false }))],
    ['a WebSocket reply', () => overSocket((socket) => (socket.ws.pause(), socket.request('GetTask', { id })))],
    ['a gRPC request', () => callGrpc('alice', A2AService.sendMessage, Buffer.alloc(MIB), 2 * MIB)],
    ['a gRPC reply', () => readGrpc('getTask')],
    ['a gRPC stream', () => readGrpc('subscribeToTask')],
  ])('in %s is cut off, and its memory given back', async (_what, stall) => {
    let most = 0;
    const watch = setInterval(() => (most = Math.max(most, budget.used)), 1);
    const connection = await stall();
    try {
      await until(() => most > MIB && budget.used === 0);
    } finally {
      clearInterval(watch);
      connection.destroy();
    }
    expect(budget.debt).toBe(0);
  });
});
