import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { All, Controller, Injectable, Post, Scope, UseGuards } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { A2aClient, replyText } from 'nest-a2a/client';
import { createServer, request as forward } from 'node:http';
import { skill, startApp, type AppSetup, type TestApp } from '../../support/app.js';
import { createStorage, listenOnLoopback, LOOPBACK, message, outputOf, type TestStorage } from '../../support/index.js';
import { JwtAuthGuard, JwtStrategy, Public } from '../../examples/existing-service/app-auth.js';

@Controller()
class FallbackController {
  @All('*')
  fallBack() {
    return 'fallback';
  }
}

@Injectable({ scope: Scope.REQUEST })
class ScopedGuard {
  static made = 0;
  readonly number = ++ScopedGuard.made;

  canActivate() {
    return true;
  }
}

let storage: TestStorage;
beforeAll(async () => void (storage = await createStorage()));
afterAll(() => storage.remove());

describe.each(['express', 'fastify'] as const)('where the agent is mounted, on %s', (adapter) => {
  let host: TestApp;
  let target: string;
  let proxyUrl: string;
  const start = async ({ providers = [], ...setup }: AppSetup) => {
    host = await startApp({ adapter, storage, providers: [...providers, skill('echo', (text) => text)], ...setup });
    target = host.url;
  };
  const cardUrlAt = async (base: string, headers = {}) =>
    ((await (await fetch(`${base}/.well-known/agent-card.json`, { headers })).json()) as any).url;

  /** Serves the host below /billing. */
  const proxy = createServer((request, response) => {
    if (!request.url!.startsWith('/billing/')) return void response.writeHead(404).end();
    const forwarded = { 'x-forwarded-for': LOOPBACK, 'x-forwarded-host': request.headers.host };
    const headers = { ...request.headers, ...forwarded, host: 'inside', 'x-forwarded-prefix': '/billing' };
    const url = target + request.url!.slice('/billing'.length);
    request.pipe(
      forward(url, { method: request.method, headers, agent: false }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
      ),
    );
  });

  beforeAll(async () => void (proxyUrl = `http://${LOOPBACK}:${await listenOnLoopback(proxy)}`));
  afterEach(() => host?.close());
  afterAll(() => proxy.close().closeAllConnections());

  it('gives the publicUrl behind a proxy with a path prefix', async () => {
    await start({ options: { publicUrl: `${proxyUrl}/billing/a2a` } });
    expect(replyText(await new A2aClient({ url: `${proxyUrl}/billing/a2a` }).send('hi'))).toBe('hi');
  });

  it("follows a trusted proxy's headers", async () => {
    const trusting = adapter === 'express' ? new ExpressAdapter() : new FastifyAdapter({ trustProxy: true });
    if (trusting instanceof ExpressAdapter) trusting.set('trust proxy', true);
    await start({ adapter: trusting });
    expect(await cardUrlAt(`${proxyUrl}/billing`)).toBe(`${proxyUrl}/billing/a2a`);
  });

  it("leaves the global prefix with all of its routes, and ignores a stranger's headers", async () => {
    await start({ configure: (app) => app.setGlobalPrefix('api', { exclude: ['a2a'] }) });
    const claimed = { 'x-forwarded-for': LOOPBACK, 'x-forwarded-prefix': '/other' };
    expect(await cardUrlAt(host.url, claimed)).toBe(`${host.url}/a2a`);
    const { id } = await host.rpc.send('hi');
    expect((await fetch(`${host.url}/a2a/tasks/${id}`)).status).toBe(200);
    const body = JSON.stringify(message('hi'));
    const headers = { 'content-type': 'application/a2a+json' };
    expect((await fetch(`${host.url}/a2a/message:send`, { method: 'POST', headers, body })).status).toBe(200);
  });

  it('passes a global guard by its @Public(), and keeps its own authentication', async () => {
    await start({
      options: {
        auth: { bearer: { partner: 'a-long-random-token' } },
        controllerDecorators: [Public()],
      },
      providers: [JwtStrategy, { provide: APP_GUARD, useClass: JwtAuthGuard }],
    });
    expect(outputOf(await host.rpc.as('a-long-random-token').send('hi'))).toBe('hi');
    expect((await host.rpc.request('SendMessage', message('hi'))).status).toBe(401);
  });

  it("comes before the host's catch-all route, under a request-scoped global guard", async () => {
    await start({ controllers: [FallbackController], providers: [{ provide: APP_GUARD, useClass: ScopedGuard }] });
    ScopedGuard.made = 0;
    expect([outputOf(await host.rpc.send('hi')), ScopedGuard.made]).toEqual(['hi', 1]);
    expect(await (await fetch(`${host.url}/anything`)).text()).toBe('fallback');
  });

  it.each([':name', 'A2A{/:version}'])("comes before the host's route %s", async (path) => {
    @Controller()
    class PagesController {
      @Post(path)
      page() {
        return 'page';
      }
    }
    await start({ adapter: 'express', controllers: [PagesController] });
    expect(outputOf(await host.rpc.send('hi'))).toBe('hi');
  });

  it('refuses a guard among the decorators, which Nest would pass over', async () => {
    await expect(start({ options: { controllerDecorators: [UseGuards(JwtAuthGuard)] } })).rejects.toThrow(
      'cannot add the guard JwtAuthGuard. List it in auth.guards',
    );
  });
});
