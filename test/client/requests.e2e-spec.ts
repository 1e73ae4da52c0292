import type { ServerResponse } from 'node:http';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { propagation } from '@opentelemetry/api';
import {
  A2aClient,
  A2aClientModule,
  fetchCard,
  getAgentToken,
  type A2aClientModuleOptions,
  type A2aClientOptions,
} from 'nest-a2a/client';
import { startModule } from '../support/app.js';
import { freePort, LOOPBACK, RecordingWebhook } from '../support/index.js';
import { collect } from './fixtures.js';

type Fault = (response: ServerResponse) => unknown;

const TASK = { id: 't1', contextId: 'c1', status: { state: 'TASK_STATE_COMPLETED' } };
const status =
  (code: number, headers = {}): Fault =>
  (response) =>
    response.writeHead(code, headers).end('No');
const hangUp: Fault = (response) => response.destroy();

let agent: RecordingWebhook;
let cardPath: string;
/** What becomes of the next calls, before any succeeds. */
let faults: Fault[];

beforeEach(async () => {
  [cardPath, faults] = ['/.well-known/agent-card.json', []];
  agent = await RecordingWebhook.start(({ method, path, body }, response) => {
    if (method === 'GET' && path !== cardPath) return status(404)(response);
    if (method === 'GET') {
      const supportedInterfaces = [{ url: `${agent.url}a2a`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }];
      const securitySchemes = { key: { apiKeySecurityScheme: { location: 'header', name: 'X-Team-Key' } } };
      return response.end(`\uFEFF${JSON.stringify({ name: 'Scripted', supportedInterfaces, securitySchemes })}`);
    }
    if (faults.length > 0) return faults.shift()!(response);
    const { id, method: operation } = JSON.parse(body);
    return response.end(
      JSON.stringify({ jsonrpc: '2.0', id, result: operation === 'SendMessage' ? { task: TASK } : TASK }),
    );
  });
});
afterEach(() => agent.close());

const client = (options?: Partial<A2aClientOptions>) => new A2aClient({ url: agent.url, name: 'scripted', ...options });
const requests = (method: string) => agent.deliveries.filter((delivery) => delivery.method === method);

describe('card discovery', () => {
  it.each([
    ['', '/.well-known/agent.json'],
    ['a2a/', '/a2a/.well-known/agent-card.json'],
    ['a2a', '/.well-known/agent-card.json'],
    ['cards/one.json', '/cards/one.json'],
  ])('finds the card of /%s at %s', async (path, at) => {
    cardPath = at;
    expect(await fetchCard({ url: agent.url + path })).toMatchObject({ name: 'Scripted', skills: [] });
  });

  it("does not take the origin's agent for one at a mistyped path", async () => {
    await expect(fetchCard({ url: `${agent.url}a2` })).rejects.toMatchObject({ reason: 'CARD_NOT_FOUND' });
  });

  it('fetches once for many calls, without credentials, and keeps the card when a refresh fails', async () => {
    const scripted = client({ auth: { bearer: 'secret' } });
    await Promise.all([scripted.get('t1'), scripted.get('t1'), scripted.card()]);
    expect(requests('GET').map(({ headers }) => headers.authorization)).toEqual([undefined]);
    cardPath = '/gone';
    expect((await scripted.card({ refresh: true })).name).toBe('Scripted');
    expect(requests('GET').length).toBeGreaterThan(1);
  });
});

describe('a request', () => {
  it('carries an API key in the header that the card names', async () => {
    await client({ auth: { apiKey: 'secret' } }).get('t1');
    expect(requests('POST')[0].headers['x-team-key']).toBe('secret');
  });

  it('asks a token provider once more after a 401', async () => {
    const scripted = client({ auth: { bearer: ({ refresh }) => (refresh ? 'new' : 'old') } });
    faults = [status(401)];
    await scripted.send('Hello');
    expect(requests('POST').map(({ headers }) => headers.authorization)).toEqual(['Bearer old', 'Bearer new']);
    faults = [status(401), status(401)];
    await expect(scripted.send('Hello')).rejects.toMatchObject({ reason: 'UNAUTHENTICATED', agent: 'scripted' });
  });

  it('does not follow a redirect with its credentials', async () => {
    faults = [status(307, { location: '/elsewhere' })];
    await expect(client({ auth: { apiKey: 'secret' } }).get('t1')).rejects.toThrow('redirects to /elsewhere');
    expect(requests('POST')).toHaveLength(1);
  });

  it('carries the trace context', async () => {
    const traceparent = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';
    propagation.setGlobalPropagator({
      inject: (_context, carrier, setter) => setter.set(carrier, 'traceparent', traceparent),
      extract: (context) => context,
      fields: () => [],
    });
    await client()
      .send('Hello')
      .finally(() => propagation.disable());
    expect(requests('POST')[0].headers.traceparent).toBe(traceparent);
  });

  it("rejects with the reason of the caller's signal", async () => {
    const controller = new AbortController();
    faults = [() => controller.abort(new Error('Enough'))];
    await expect(client().send('Hello', { signal: controller.signal })).rejects.toThrow(/^Enough$/);
  });

  it('says so when the answer is not A2A', async () => {
    faults = [(response) => response.end('<html>')];
    await expect(client().get('t1')).rejects.toMatchObject({ reason: 'INVALID_AGENT_RESPONSE' });
  });
});

describe('retries', () => {
  const halfAnswer: Fault = (response) => response.write('{"jsonrpc"', () => response.destroy());
  const doubtful = [
    ['CONNECTION_LOST', hangUp],
    ['CONNECTION_LOST', halfAnswer],
    ['UNAVAILABLE', status(503)],
  ] as const;

  it.each(doubtful)('leave a send alone after %s, since it may have run', async (reason, fault) => {
    faults = [fault, fault];
    await expect(client().send('Hello')).rejects.toMatchObject({ reason, transient: true, unsent: false });
    await expect(collect(client().stream('Hello'))).rejects.toMatchObject({ reason });
    expect(requests('POST')).toHaveLength(2);
  });

  it.each(doubtful)('repeat a read after %s, and a send to an agent that detects repeats', async (_reason, fault) => {
    faults = [fault];
    await client({ detectsRepeats: true }).send('Hello');
    const [first, second] = agent.bodies<any>();
    expect(second.params).toEqual(first.params);
    faults = [fault];
    expect(await client().get('t1')).toEqual(TASK);
  });

  it('repeat a send that was turned away or never connected, a limited number of times', async () => {
    faults = [status(429)];
    expect(await client().send('Hello')).toEqual({ task: TASK });
    let attempts = 0;
    const counting: typeof fetch = (url, init) => {
      if (init?.method === 'POST') attempts++;
      return fetch(url, init);
    };
    const nowhere = client({ endpoint: `http://${LOOPBACK}:${await freePort()}`, retries: 2, fetch: counting });
    await expect(nowhere.send('Hello')).rejects.toMatchObject({ reason: 'UNREACHABLE' });
    expect(attempts).toBe(3);
  });

  it('leave a long Retry-After to the caller', async () => {
    faults = [status(429, { 'retry-after': '600' })];
    await expect(client().send('Hello')).rejects.toMatchObject({ details: { retryAfterMs: 600_000 } });
  });
});

describe('A2aClientModule', () => {
  const boot = (options: A2aClientModuleOptions, names = ['billing']) =>
    startModule({ imports: [A2aClientModule.forRootAsync({ names, useFactory: async () => options })] });

  it('boots while its agent is down, and reaches it once it is up', async () => {
    await agent.close();
    const { app, close } = await boot({ agents: { billing: agent.url }, defaults: { retries: 0 } });
    const billing = app.get<A2aClient>(getAgentToken('billing'));
    const failure = await billing.get('t1').catch((error) => error.message);
    await agent.listen();
    expect([failure, await billing.get('t1').finally(close)]).toEqual([
      expect.stringMatching(/^billing: Cannot connect/),
      TASK,
    ]);
  });

  it('names what is wrong with its options', async () => {
    await expect(boot({ agents: { billing: { url: agent.url, auth: { bearer: undefined! } } } })).rejects.toThrow(
      'agents.billing.auth',
    );
    await expect(boot({ agents: { billing: 'billing:3000' } })).rejects.toThrow('agents.billing.url');
    await expect(boot({ agents: { biling: agent.url } })).rejects.toThrow(
      'No remote agent is named "billing". Configured: biling',
    );
  });
});
