import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Body, Controller, Injectable, Post } from '@nestjs/common';
import type { AbstractHttpAdapter } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import express from 'express';
import fastify from 'fastify';
import { A2aListenerModule, OnTaskNotification, TaskNotification } from 'nest-a2a/listener';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { freePort, LOOPBACK, message, outputOf, RpcCaller, until } from '../../support/index.js';

const measure = skill('measure', (text) => `${text.length}`);
const headers = { 'content-type': 'application/json' };
const sendOf = (text: string) =>
  JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'SendMessage', params: message(text) });

@Controller('own')
class OwnController {
  @Post()
  receive(@Body() body: unknown) {
    return { kind: Buffer.isBuffer(body) ? 'bytes' : typeof body };
  }
}

function ownFastify(): FastifyAdapter {
  const instance = fastify({ bodyLimit: 100_000 });
  instance.removeAllContentTypeParsers();
  instance.addContentTypeParser('*', { parseAs: 'string' }, (_request, text, done) => done(null, text));
  return new FastifyAdapter(instance as never);
}

const PARSERS = {
  json: [express.json(), 'object'],
  raw: [express.raw({ type: '*/*' }), 'bytes'],
  text: [express.text({ type: '*/*' }), 'string'],
} as const;

describe.each<[string, () => AbstractHttpAdapter, string]>([
  ...Object.entries(PARSERS).map(([name, [parser, kind]]): [string, () => AbstractHttpAdapter, string] => [
    `an Express app with express.${name}()`,
    () => new ExpressAdapter(express().use(express.urlencoded(), parser)),
    kind,
  ]),
  ['a Fastify instance with its own parser', ownFastify, 'string'],
])('%s', (_name, adapter, kind) => {
  let host: TestApp;
  const notified: TaskNotification[] = [];

  @Injectable()
  class Recorder {
    @OnTaskNotification()
    record(notification: TaskNotification) {
      notified.push(notification);
    }
  }

  beforeAll(async () => {
    const port = await freePort();
    const url = `http://${LOOPBACK}:${port}`;
    host = await startApp({
      port,
      adapter: adapter(),
      nest: { bodyParser: false },
      options: { push: { allowHosts: [LOOPBACK] } },
      imports: [
        A2aListenerModule.forRoot({
          url: `${url}/notify`,
          agents: { self: { jwksUrl: `${url}/.well-known/jwks.json`, token: 'token' } },
        }),
      ],
      controllers: [OwnController],
      providers: [measure, Recorder],
    });
  });
  afterAll(() => host.close());

  it("takes a message past the parser's limit", async () => {
    expect(outputOf(await host.rpc.send('x'.repeat(2_000_000)))).toBe('2000000');
  });

  it('takes a chunked message', async () => {
    const body = new Blob([sendOf('x'.repeat(200_000))]).stream();
    const response = await fetch(host.rpc.url, { method: 'POST', headers, body, duplex: 'half' } as RequestInit);
    expect(outputOf(((await response.json()) as any).result.task)).toBe('200000');
  });

  it.each([
    ['broken JSON', '{"a":', 'application/json', 200, -32700],
    ['a form', 'a=1', 'application/x-www-form-urlencoded', 415, -32005],
    ["a body past the module's limit", 'x'.repeat(2 ** 24 + 1), 'application/json', 413, -32600],
  ])('refuses %s as JSON-RPC', async (_, body, type, status, code) => {
    const response = await host.rpc.with({ 'content-type': type }).post(body);
    expect([response.status, await response.json()]).toMatchObject([status, { jsonrpc: '2.0', error: { code } }]);
  });

  it('lets the listener check a signature over the bytes', async () => {
    const taskPushNotificationConfig = { url: `${host.url}/notify`, token: 'token' };
    const { id } = await host.rpc.send('x'.repeat(200_000), { configuration: { taskPushNotificationConfig } });
    await until(() => notified.some(({ taskId, status }) => taskId === id && status?.state === 'TASK_STATE_COMPLETED'));
    expect(notified.map(({ agent }) => agent)).toContain('self');
  });

  it("leaves the host's routes their parser and limit", async () => {
    const post = (text: string) =>
      fetch(`${host.url}/own`, { method: 'POST', headers, body: JSON.stringify({ text }) });
    expect(await (await post('hi')).json()).toEqual({ kind });
    expect((await post('x'.repeat(200_000))).status).toBe(413);
  });
});

it("shows an Express app's own middleware the headers of an A2A request", async () => {
  const seen: unknown[] = [];
  const app = express().use((request, _response, next) => {
    seen.push(request.is('json'), Number(request.headers['content-length']) > 0);
    next();
  });
  const agent = await startApp({ adapter: new ExpressAdapter(app), providers: [skill('echo', (text) => text)] });
  await agent.rpc.send('hi').finally(agent.close);
  expect(seen).toEqual(['json', true]);
});

describe.each(Object.entries(PARSERS))('an Express app with express.%s() that listens by itself', (name, [parser]) => {
  let host: TestApp;
  let server: Server;
  let rpc: RpcCaller;

  beforeAll(async () => {
    const own = express().use(parser);
    host = await startApp({ adapter: new ExpressAdapter(own), providers: [measure] });
    await once((server = own.listen(0, LOOPBACK)), 'listening');
    rpc = new RpcCaller(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}/a2a`);
  });
  afterAll(() => Promise.all([host.close(), once(server.close(), 'close')]));

  it('serves what the parser has read', async () => {
    expect(outputOf(await rpc.send('héllo'))).toBe('5');
  });

  if (name === 'json') {
    it('refuses a number that the parser may have rounded', async () => {
      const response = await rpc.post(sendOf('hi').replace('{"text":"hi"}', '{"data":{"account":9007199254740993}}'));
      expect(await response.json()).toMatchObject({
        error: { code: -32602, message: expect.stringContaining('account') },
      });
    });
  }
});
