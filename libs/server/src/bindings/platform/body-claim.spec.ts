import { expect, it } from 'vitest';
import { HttpAdapterHost } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { text } from 'node:stream/consumers';
import { BodyClaim } from './body-claim.js';

it("assumes that Fastify picks a parser by a request's overlaid headers, and shows the real ones after", async () => {
  const adapter = new FastifyAdapter();
  const host = Object.assign(new HttpAdapterHost(), { httpAdapter: adapter });
  new BodyClaim(host, async (request) => ({ body: await text(request) })).claim(['/own'], []);
  const fastify = adapter.getInstance();
  for (const path of ['/own', '/other'])
    fastify.post(path, async ({ body, headers }) => [body, headers['content-type']]);

  const origin = await fastify.listen({ port: 0, host: '127.0.0.1' });
  const post = (path: string) =>
    fetch(origin + path, { method: 'POST', headers: { 'content-type': 'a/b' }, body: '{' });
  try {
    expect(await (await post('/own')).json()).toEqual(['{', 'a/b']);
    expect((await post('/other')).status).toBe(415);
  } finally {
    await fastify.close();
  }
});
