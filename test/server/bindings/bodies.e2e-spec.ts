import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Controller, Post, Req, type RawBodyRequest } from '@nestjs/common';
import type { NestExpressApplication } from '@nestjs/platform-express';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { message, outputOf } from '../../support/index.js';

@Controller('hooks')
class HooksController {
  @Post()
  receive(@Req() request: RawBodyRequest<{ body: unknown }>) {
    return { body: request.body, raw: request.rawBody?.toString() };
  }
}

describe.each(['express', 'fastify'] as const)("a host's own body limit and rawBody, on %s", (adapter) => {
  let host: TestApp;
  const postToHost = (body: string, type = 'application/json') =>
    fetch(`${host.url}/hooks`, { method: 'POST', headers: { 'content-type': type }, body });

  beforeAll(async () => {
    host = await startApp({
      adapter,
      nest: { rawBody: true },
      options: {
        limits: { bodyBytes: 3_000_000 },
        auth: ({ headers, rawBody }) => ({ id: `${headers['content-type']} ${rawBody?.length}` }),
      },
      controllers: [HooksController],
      providers: [skill('measure', (text, task) => `${text.length} from ${task.caller.id}`)],
      configure: (app) =>
        adapter === 'express'
          ? (app as NestExpressApplication).useBodyParser('json', { limit: 100 })
          : (app as NestFastifyApplication).useBodyParser('application/json', { bodyLimit: 100 }, (_, raw, done) =>
              done(null, JSON.parse(raw.toString())),
            ),
    });
  });
  afterAll(() => host.close());

  it("takes a message past the host's limit", async () => {
    expect(outputOf(await host.rpc.send('x'.repeat(2_000_000)))).toMatch(/^2000000 from/);
  });

  it('takes application/a2a+json, and shows the host the real headers and bytes', async () => {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'SendMessage', params: message('hi') });
    const response = await host.rpc.with({ 'content-type': 'application/a2a+json' }).post(body);
    const { result } = (await response.json()) as any;
    expect(outputOf(result.task)).toBe(`2 from application/a2a+json ${body.length}`);
  });

  it.each([
    ['broken JSON', '{"a":', 'application/json', 200, -32700],
    ['no body', '', 'application/json', 200, -32700],
    ['a form', 'a=1', 'application/x-www-form-urlencoded', 415, -32005],
    ['a type that is none', '{}', 'json', 415, -32005],
    ["a body past the module's limit", `"${'x'.repeat(3_000_000)}"`, 'application/json', 413, -32600],
  ])('refuses %s as JSON-RPC', async (_, body, type, status, code) => {
    const response = await host.rpc.with({ 'content-type': type }).post(body);
    expect([response.status, await response.json()]).toMatchObject([status, { jsonrpc: '2.0', error: { code } }]);
  });

  it("leaves the host's routes their parser, limit and rawBody", async () => {
    expect(await (await postToHost('{"a": 1}')).json()).toEqual({ body: { a: 1 }, raw: '{"a": 1}' });
    expect((await postToHost(JSON.stringify({ a: 'x'.repeat(200) }))).status).toBe(413);
  });
});
