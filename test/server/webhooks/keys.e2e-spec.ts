import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { A2aService, type A2aModuleOptions } from 'nest-a2a';
import { generateKeyPairSync } from 'node:crypto';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { createDatabase, hasPostgres, RpcCaller, skipUnless, type TestDatabase } from '../../support/index.js';
import { keysOf, notifying, Receivers, verified } from './receiver.js';
import { SKILLS } from './skills.js';

const [OLD_SECRET, SECRET] = ['an older secret, long enough', 'a newer secret, long enough'];

skipUnless(hasPostgres, describe)('signing keys', () => {
  const receivers = new Receivers();
  const agents: TestApp[] = [];
  let storage: TestDatabase;

  async function start(options: Partial<A2aModuleOptions> = {}, providers = SKILLS) {
    const push = { allowHosts: ['127.0.0.1'] };
    const agent = await startApp({ storage, providers, options: { push, versions: ['1.0'], ...options } });
    agents.push(agent);
    return agent;
  }

  async function notificationFrom({ rpc }: Pick<TestApp, 'rpc'>, config = {}) {
    const webhook = await receivers.start();
    await rpc.send('hi', notifying(webhook, config));
    return webhook.received(({ body }) => body.includes('COMPLETED'));
  }

  const signerOf = async (agent: TestApp) =>
    (await verified(await notificationFrom(agent), agent.url)).protectedHeader.kid;
  const published = async ({ url }: TestApp) => (await keysOf(url)).keys.map(({ kid }) => kid);

  beforeEach(async () => {
    storage = await createDatabase();
  });
  afterEach(async () => {
    await Promise.all(agents.splice(0).map((agent) => agent.close()));
    await Promise.all([receivers.close(), storage.remove()]);
  });

  it('are made once by replicas that need them at once, and published without their private part', async () => {
    const replicas = [await start(), await start()];
    const [first, second] = await Promise.all(replicas.map(signerOf));
    expect(second).toBe(first);
    expect((await keysOf(replicas[0].url)).keys).toEqual([
      { kid: first, alg: 'ES256', use: 'sig', kty: 'EC', crv: 'P-256', x: expect.any(String), y: expect.any(String) },
    ]);
  });

  it('are published before they sign and after they have stopped', async () => {
    const agent = await start();
    const a2a = agent.app.get(A2aService);
    const first = await signerOf(agent);
    await a2a.rotateSigningKeys();
    expect(await published(agent)).toEqual([expect.any(String), first]);
    expect(await signerOf(agent)).toBe(first);

    await a2a.rotateSigningKeys({ leadMs: 0 });
    expect(await signerOf(agent)).not.toBe(first);
    expect(await published(agent)).toContain(first);

    await a2a.rotateSigningKeys({ leadMs: 0, overlapMs: 0 });
    expect(await published(agent)).toEqual([await signerOf(agent)]);
  });

  it('can be supplied, as a JWK or as PEM', async () => {
    const [current, previous] = [1, 2].map(() => generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey);
    const pem = previous.export({ type: 'pkcs8', format: 'pem' }).toString();
    const agent = await start({ signingKeys: [{ ...current.export({ format: 'jwk' }), kid: 'current' }, pem] });
    expect(await signerOf(agent)).toBe('current');
    expect(await published(agent)).toHaveLength(2);
    expect(await storage.query('SELECT FROM a2a.signing_key')).toEqual([]);
    await expect(start({ signingKeys: ['nonsense'] })).rejects.toThrow('signingKeys.0 is not a private key');
  });

  it('sign for a named agent as its own URL', async () => {
    const agents = [{ id: 'second', name: 'Second', description: 'Another agent' }];
    const agent = await start({ agents, publicUrl: 'https://agents.test/' }, [
      skill('echo', (text) => text, { agent: 'second' }),
    ]);
    const delivery = await notificationFrom({ rpc: new RpcCaller(`${agent.rpc.url}/second`) });
    expect((await verified(delivery, agent.url)).payload.iss).toBe('https://agents.test/second');
  });

  it('are encrypted with credentials under a secret, which can be added and changed later', async () => {
    const stored = async () =>
      JSON.stringify(await storage.query('SELECT * FROM a2a.signing_key FULL JOIN a2a.webhook ON false'));
    const kid = await signerOf(await start());
    expect(await stored()).toContain('PRIVATE KEY');

    const config = { token: 'the-token', authentication: { scheme: 'Basic', credentials: 'the-password' } };
    const { headers } = await notificationFrom(await start({ secret: OLD_SECRET }), config);
    expect([headers['a2a-notification-token'], headers.authorization]).toEqual(['the-token', 'Basic the-password']);
    expect(await stored()).not.toMatch(/PRIVATE KEY|the-token|the-password/);

    expect(await signerOf(await start({ secret: [SECRET, OLD_SECRET] }))).toBe(kid);
    expect(await signerOf(await start({ secret: SECRET }))).toBe(kid);
  });

  it('stop the boot, saying why, when the secret is wrong or missing', async () => {
    const first = await start({ secret: OLD_SECRET });
    await signerOf(first);
    await first.close();
    for (const secret of [SECRET, undefined])
      await expect(start({ secret })).rejects.toThrow('the `secret` option does not have');
  });
});
