import { createServer, request, type IncomingHttpHeaders, type Server } from 'node:http';
import fastifyHelmet from '@fastify/helmet';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { UnauthorizedException, type CanActivate, type INestApplication, type NestInterceptor } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import helmet from 'helmet';
import { TaskState } from 'nest-a2a';
import type { Browser } from 'playwright-core';
import { map } from 'rxjs';
import { startApp, type TestApp } from '../../support/app.js';
import { listenOnLoopback, LOOPBACK, RpcCaller, skipUnless } from '../../support/index.js';
import { SKILLS } from './agent.js';
import { enterCredentials, hasChromium, launchChromium, sendText, visit } from './browser.js';

interface SignedInRequest {
  headers: IncomingHttpHeaders;
  user: { id: string; roles: string[] };
}

/** Knows its users by bearer token or by cookie. */
const hostGuard: CanActivate = {
  canActivate(context) {
    const request = context.switchToHttp().getRequest<SignedInRequest>();
    const id = /(alice|olga)-session/.exec(request.headers.authorization ?? request.headers.cookie ?? '')?.[1];
    if (!id) throw new UnauthorizedException('Sign in first');
    request.user = { id, roles: id === 'olga' ? ['admin'] : [] };
    return true;
  },
};

const envelope: NestInterceptor = { intercept: (_context, next) => next.handle().pipe(map((data) => ({ data }))) };

/** Serves `target` below /edge, and an empty page at /. */
function proxyTo(target: string): Server {
  return createServer((incoming, outgoing) => {
    const { url = '', method, headers } = incoming;
    if (!url.startsWith('/edge/')) return void outgoing.setHeader('content-type', 'text/html').end();
    const forwarded = request(target + url.slice('/edge'.length), { method, headers, agent: false }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
}

skipUnless(hasChromium, describe)('the console in a host with a prefix, helmet, open CORS and a global guard', () => {
  let browser: Browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser?.close());

  describe.each(['express', 'fastify'] as const)('on %s', (adapter) => {
    let host: TestApp;
    let proxy: Server;
    let proxyUrl: string;

    beforeAll(async () => {
      host = await startApp({
        adapter,
        options: {
          auth: { caller: (request: SignedInRequest) => request.user },
          console: { operator: (request: SignedInRequest) => request.user.roles.includes('admin') },
        },
        providers: SKILLS,
        async configure(app: INestApplication) {
          app.setGlobalPrefix('api').useGlobalGuards(hostGuard).useGlobalInterceptors(envelope);
          app.enableCors({ origin: true, credentials: true });
          if (adapter === 'express') app.use(helmet());
          else await (app as NestFastifyApplication).register(fastifyHelmet as never);
        },
      });
      proxy = proxyTo(host.url);
      proxyUrl = `http://${LOOPBACK}:${await listenOnLoopback(proxy)}`;
    });
    afterAll(async () => {
      proxy.close().closeAllConnections();
      await host.close();
    });

    it('serves the page under its own policy', async () => {
      const { headers } = await fetch(`${host.url}/api/a2a/console`);
      expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'sha256-[^ ]+'; /);
      expect(headers.get('content-security-policy')).not.toMatch(/unsafe|https:|,/);
    });

    it("works behind a proxy's path prefix, with the host's users", async () => {
      const { page, faults } = await visit(browser, `${proxyUrl}/edge/api/a2a/console/`);
      await page.getByRole('radio', { name: 'endless' }).check();
      await sendText(page, 'Go');
      await page.getByRole('alert').getByText('Sign in first').waitFor();
      await enterCredentials(page, { 'Bearer token': 'Bearer alice-session' });
      await sendText(page, 'Go');
      await page.getByRole('link', { name: 'Timeline' }).click();
      await page.getByRole('alert').getByText('for operators').first().waitFor();

      await enterCredentials(page, { 'Bearer token': 'olga-session' });
      page.once('dialog', (dialog) => void dialog.accept());
      await page.getByRole('button', { name: 'Cancel task' }).click();
      await page.getByText('Cancel requested').waitFor();
      await page.getByRole('link', { name: 'Try it' }).click();
      await page.getByRole('log').getByText('canceled').waitFor();
      expect(faults).toEqual([]);
      await page.close();
    });

    it("is refused to a page of another origin that has an operator's cookie", async () => {
      const alice = new RpcCaller(`${host.url}/api/a2a`).as('alice-session');
      const { id } = await alice.start('Go', { skill: 'endless' });
      const api = `${host.url}/api/a2a/console/api`;
      const { page } = await visit(browser, proxyUrl);
      await page.context().addCookies([{ name: 'session', value: 'olga-session', url: host.url }]);
      const call = (path: string, method: string) =>
        page.evaluate(
          async ([url, method]) => (await fetch(url, { method, credentials: 'include' })).text(),
          [api + path, method],
        );

      expect(await call('/tasks', 'GET')).toContain('another origin');
      expect(await call(`/tasks/${id}/cancel`, 'POST')).toContain('another origin');
      expect((await alice.get(id)).status.state).toBe(TaskState.Working);

      await page.goto(`${host.url}/api/a2a/console`);
      expect(await call(`/tasks/${id}/cancel`, 'POST')).toBe('{}');
      await page.close();
    });
  });
});
