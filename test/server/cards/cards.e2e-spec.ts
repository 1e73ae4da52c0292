import { verifyAgentCardSignature } from '@a2a-js/sdk';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { importJWK } from 'jose';
import type { AgentCard } from 'nest-a2a';
import { A2aGrpcModule } from 'nest-a2a/grpc';
import { z } from 'zod';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { freePort, LOOPBACK, message, outputOf } from '../../support/index.js';
import { agent, CITATIONS, SupportSkills } from '../../examples/agents/support.skills.js';
import { startAgents } from '../bindings/fixtures.js';
import { officialClient, WAY_NAMES, WAYS } from '../bindings/ways/index.js';

const cardOf = async (url: string, headers = {}) =>
  (await (await fetch(`${url}/.well-known/agent-card.json`, { headers })).json()) as AgentCard &
    Record<string, unknown>;
const interfacesOf = ({ supportedInterfaces }: AgentCard) =>
  supportedInterfaces.map(({ protocolBinding, protocolVersion }) => `${protocolBinding} ${protocolVersion}`);

describe('an agent with a hidden skill and a required extension', () => {
  let app: TestApp;
  const routed: string[][] = [];
  beforeAll(async () => {
    app = await startApp({
      imports: [A2aGrpcModule.forRoot({ port: 0 })],
      providers: [SupportSkills, skill('secret', () => '', { hidden: true, input: z.object({ pin: z.string() }) })],
      options: {
        agent: { ...agent, router: ({ skills }) => (routed.push(skills.map(({ id }) => id)), 'policy') },
        auth: { bearer: { staff: { secret: 'staff', scopes: ['refunds'] }, guest: 'guest' } },
      },
    });
  });
  afterAll(() => app.close());

  it('has a public card that all three dialects read, and that says nothing of hidden skills', async () => {
    const card = await cardOf(app.url);
    expect(card).toMatchObject({
      url: app.rpc.url,
      authentication: { schemes: ['Bearer'] },
      supportsAuthenticatedExtendedCard: true,
      capabilities: {
        extendedAgentCard: true,
        extensions: expect.arrayContaining([expect.objectContaining({ uri: CITATIONS, required: true })]),
      },
    });
    expect(JSON.stringify(card)).not.toMatch(/refund|secret|pin/i);
    expect(interfacesOf(card)).toEqual([
      'JSONRPC 1.0',
      'HTTP+JSON 1.0',
      'https://a2a-protocol.org/bindings/experimental-websocket/v1 1.0',
      'GRPC 1.0',
      'JSONRPC 0.3',
      'JSONRPC 0.1',
    ]);
    expect(await cardOf(app.url, { 'a2a-version': '1.0' })).not.toHaveProperty('authentication');
  });

  it.each(['JSONRPC', 'HTTP+JSON', 'GRPC'] as const)(
    'gives each caller their own extended card by %s',
    async (binding) => {
      const cardFor = async (token: string) =>
        (await officialClient(app.rpc.url, binding)).getAgentCard({
          serviceParameters: { authorization: `Bearer ${token}` },
        });
      const [staff, guest] = [await cardFor('staff'), await cardFor('guest')];
      expect(staff.skills.map(({ id }) => id).sort()).toEqual(['policy', 'refund', 'secret']);
      expect(guest.skills.map(({ id }) => id).sort()).toEqual(['policy', 'secret']);
      expect(staff.supportedInterfaces[0].url).toBe(app.rpc.url);
      await expect(cardFor('nobody')).rejects.toThrow(/credentials/);
    },
  );

  it('gives the extended card in 0.3', async () => {
    const card = await app.rpc
      .as('staff')
      .with({ 'a2a-version': undefined })
      .call<any>('agent/getAuthenticatedExtendedCard');
    expect([card.protocolVersion, card.skills.length]).toEqual(['0.3.0', 3]);
  });

  it.each(WAY_NAMES)('refuses a message by %s that does not activate the extension', async (name) => {
    const way = await WAYS[name]({ url: app.rpc.url, token: 'guest' });
    await expect(way.send(message('?'))).rejects.toThrow(/needs the extension/);
  });

  it.each([
    ['a2a-extensions', '1.0', 'SendMessage', message('?')],
    ['a2a-extensions', '1.0', 'SendStreamingMessage', message('?')],
    ['x-a2a-extensions', '0.3', 'message/send', { message: { role: 'user', parts: [{ text: '?' }] } }],
  ])('says in %s which are active, in %s for %s', async (header, version, method, params) => {
    const caller = app.rpc.as('guest').with({ 'a2a-version': version, [header]: `urn:unknown,${CITATIONS}` });
    const response = await caller.request(method, params);
    expect([response.headers.get(header), await response.text()]).toEqual([
      CITATIONS,
      expect.stringContaining('section 4'),
    ]);
  });

  it('offers the router only the skills that exist for the caller', async () => {
    expect(outputOf(await app.rpc.as('guest').with({ 'a2a-extensions': CITATIONS }).send('?'))).toContain('30 days');
    expect(routed.at(-1)!.sort()).toEqual(['policy', 'secret']);
  });
});

describe('what a card lists', () => {
  it('leaves out the bindings and dialects that are off, which then do not answer', async () => {
    const app = await startApp({ options: { versions: ['0.1'], bindings: { webSocket: false, events: false } } });
    try {
      const card = await cardOf(app.url);
      expect([interfacesOf(card), card.url, card.protocolVersion]).toEqual([['JSONRPC 0.1'], app.rpc.url, undefined]);
      for (const path of ['tasks', 'ws', 'events']) expect((await fetch(`${app.rpc.url}/${path}`)).status).toBe(404);
      expect((await app.rpc.refusal('SendMessage', message('hi'))).code).toBe(-32009);
    } finally {
      await app.close();
    }
  });

  it('has no extended card and no hidden skill for anonymous callers', async () => {
    const app = await startAgents({ options: { auth: 'anonymous' } });
    try {
      expect((await cardOf(app.url)).capabilities.extendedAgentCard).toBeUndefined();
      expect((await app.rpc.refusal('GetExtendedAgentCard')).code).toBe(-32004);
      expect((await app.rpc.refusal('SendMessage', message('', { skill: 'audit' }))).code).toBe(-32602);
    } finally {
      await app.close();
    }
  });
});

describe('signed cards', () => {
  let app: TestApp;
  let publicUrl: string;
  const verify = verifyAgentCardSignature(async (kid, jku) => {
    const { keys } = (await (await fetch(jku!)).json()) as { keys: { kid: string }[] };
    return importJWK(keys.find((key) => key.kid === kid)!) as Promise<any>;
  });
  beforeAll(async () => {
    // The verifier logs each signature that it passes over.
    vi.spyOn(console, 'debug').mockImplementation(() => {});
    const port = await freePort();
    publicUrl = `http://${LOOPBACK}:${port}/a2a`;
    app = await startAgents({ port, options: { publicUrl, signCards: true } });
  });
  afterAll(() => app.close());

  it.each([{}, { 'a2a-version': '1.0' }])(
    'are verified by the official client when fetched with %j',
    async (headers) => {
      const card = await cardOf(`${publicUrl}/shouter`, headers);
      await verify(card as any);
      await expect(verify({ ...card, name: 'Impostor' } as any)).rejects.toThrow(/No valid signatures/);
    },
  );

  it('are verified by a client that has resolved and parsed them', async () => {
    const client = await officialClient(`${publicUrl}/shouter`, 'JSONRPC');
    expect((await client.getAgentCard({}, verify)).name).toBe('Shouter');
  });

  it.each(['JSONRPC', 'HTTP+JSON', 'GRPC'] as const)('include the extended card by %s', async (binding) => {
    const client = await officialClient(publicUrl, binding);
    const card = await client.getAgentCard({ serviceParameters: { authorization: 'Bearer alice' } }, verify);
    expect(card.skills.map(({ id }) => id)).toContain('audit');
  });

  it('keep their ETag from one signature to the next', async () => {
    const url = `${publicUrl}/.well-known/agent.json`;
    const headers = { 'if-none-match': (await fetch(url)).headers.get('etag')! };
    expect((await fetch(url, { headers })).status).toBe(304);
  });

  it('need a public URL', async () => {
    await expect(startApp({ options: { signCards: true } })).rejects.toThrow(/signCards needs publicUrl/);
  });
});
