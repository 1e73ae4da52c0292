import { once } from 'node:events';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { LOOPBACK, message, outputOf, RpcCaller, type RpcReply } from '../../support/index.js';

describe('the JSON-RPC endpoint', () => {
  let agent: TestApp;
  const envelope = (fields: object = {}) =>
    JSON.stringify({ jsonrpc: '2.0', id: 'r', method: 'SendMessage', params: message('hi'), ...fields });
  const replyTo = async (body: string | Uint8Array, headers = {}) =>
    (await (await agent.rpc.with(headers).post(body)).json()) as RpcReply<any>;
  const legacy = { message: { role: 'user', parts: [{ kind: 'text', text: 'hi' }] } };

  beforeAll(async () => {
    agent = await startApp({ providers: [skill('echo', (text) => text)] });
  });
  afterAll(() => agent.close());

  it.each<[string, string | Uint8Array, number, unknown]>([
    ['broken JSON', '{"jsonrpc":', -32700, null],
    ['no body', '', -32700, null],
    ['bytes that are not UTF-8', Buffer.from(envelope({ id: 'é' }), 'latin1'), -32700, null],
    ['a batch', `[${envelope()}]`, -32600, null],
    ['null', 'null', -32600, null],
    ['another JSON-RPC version', envelope({ jsonrpc: '1.0' }), -32600, 'r'],
    ['no method', envelope({ method: undefined }), -32600, 'r'],
    ['an object for an id', envelope({ id: {} }), -32600, null],
    ['an unknown method', envelope({ method: '__proto__' }), -32601, 'r'],
    ['params by position', envelope({ params: [1] }), -32602, 'r'],
    ['no params', envelope({ params: undefined }), -32602, 'r'],
    ['a bad streaming request', envelope({ method: 'SendStreamingMessage', params: {} }), -32602, 'r'],
    ['an id that looks like SQL', envelope({ method: 'GetTask', params: { id: "' OR 1=1 --" } }), -32001, 'r'],
  ])('refuses %s', async (_name, body, code, id) => {
    const response = await agent.rpc.post(body);
    expect([response.status, response.headers.get('content-type')]).toEqual([200, 'application/json']);
    expect(await response.json()).toMatchObject({ jsonrpc: '2.0', id, error: { code } });
  });

  it('answers a request with no version header, as typed at a shell', async () => {
    const body = `
      {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "SendMessage",
        "params": { "message": { "messageId": "1", "role": "ROLE_USER", "parts": [{ "text": "Hello" }] } }
      }
    `;
    expect(outputOf((await replyTo(body, { 'a2a-version': undefined })).result.task)).toBe('Hello');
  });

  it.each([0, '', 'a', 1.5])('answers under the id %j', async (id) => {
    expect(await replyTo(envelope({ id }))).toMatchObject({ id, result: { task: {} } });
  });

  it("gives the specification's error details", async () => {
    expect((await agent.rpc.refusal('GetTask', { id: 'gone' })).data).toEqual([
      {
        '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
        reason: 'TASK_NOT_FOUND',
        domain: 'a2a-protocol.org',
        metadata: { taskId: 'gone' },
      },
    ]);
  });

  it.each(['application/a2a+json', 'Application/JSON; charset=utf-8'])('takes %s, with a BOM', async (type) => {
    expect(outputOf((await replyTo(`\uFEFF${envelope()}`, { 'content-type': type })).result.task)).toBe('hi');
  });

  it.each(['text/plain', 'application/x-www-form-urlencoded', 'multipart/form-data; boundary=a', undefined])(
    'refuses %s, which a web page could send unasked',
    async (type) => {
      expect((await replyTo(Buffer.from(envelope()), { 'content-type': type })).error?.code).toBe(-32005);
    },
  );

  it('says that it takes no compressed body', async () => {
    expect((await replyTo(gzipSync(envelope()), { 'content-encoding': 'gzip' })).error?.message).toMatch(/compressed/);
  });

  it('takes the version from the header, the query or the method name', async () => {
    const unversioned = agent.rpc.with({ 'a2a-version': undefined });
    const byQuery = new RpcCaller(`${agent.rpc.url}/?A2A-Version=0.3`, { 'a2a-version': undefined });
    expect(await unversioned.call('message/send', legacy)).toMatchObject({ kind: 'task' });
    expect(outputOf(await unversioned.send('hi'))).toBe('hi');
    expect((await byQuery.refusal('SendMessage', message('hi'))).code).toBe(-32601);
    expect((await agent.rpc.with({ 'a2a-version': '9.0' }).refusal('GetTask', { id: 'a' })).code).toBe(-32009);
  });

  it('overlooks a trailing slash on Fastify too', async () => {
    const fastify = await startApp({ adapter: 'fastify', providers: [skill('echo', (text) => text)] });
    const task = await new RpcCaller(`${fastify.rpc.url}/?a=b/`).send('hi').finally(() => fastify.close());
    expect(outputOf(task)).toBe('hi');
  });

  it('shows one task in either version', async () => {
    const { id } = await agent.rpc.send('hi');
    expect(await agent.rpc.with({ 'a2a-version': '0.3' }).call('tasks/get', { id })).toMatchObject({
      kind: 'task',
      status: { state: 'completed' },
      artifacts: [{ parts: [{ kind: 'text', text: 'hi' }] }],
      history: [{ kind: 'message', role: 'user' }],
    });
  });

  it('serves good requests among bad ones and half-sent ones', async () => {
    const socket = connect(Number(new URL(agent.url).port), LOOPBACK).resume();
    socket.end('POST /a2a HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{"a"');
    await once(socket, 'close');
    const contexts = ['plain', 'NULL', '{a,"b"}\\', '\0', '😀'.repeat(128), '\udc00'];
    const replies = await Promise.all(
      contexts.map((contextId) => agent.rpc.reply<any>('SendMessage', message('hi', { contextId }))),
    );
    const stored = replies.map(
      async ({ result, error }) => error?.code ?? (await agent.rpc.get(result.task.id)).contextId,
    );
    expect(await Promise.all(stored)).toEqual(contexts.with(3, -32602 as never).with(5, -32602 as never));
  });
});
