import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { Injectable, UnauthorizedException, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT, type JWTPayload } from 'jose';
import { dataOf, type AgentCard, type AuthOptions } from 'nest-a2a';
import { logs, skill, startApp, type AppSetup, type TestApp } from '../../support/app.js';
import {
  createDatabase,
  createStorage,
  hasPostgres,
  message,
  RecordingWebhook,
  skipUnless,
  type RpcCaller,
  type TestStorage,
} from '../../support/index.js';

let storage: TestStorage;
let agent: TestApp;

async function start({ auth }: { auth: AuthOptions }, setup: AppSetup = {}) {
  const providers = [skill('whoami', (_text, task) => task.caller), ...(setup.providers ?? [])];
  agent = await startApp({ storage, ...setup, options: { auth }, providers });
  return agent.rpc;
}

const callerSeenBy = async (rpc: RpcCaller) => dataOf((await rpc.send('who')).artifacts![0]);
const statusFor = async (rpc: RpcCaller) => (await rpc.request('SendMessage', message('who'))).status;

async function declaredSchemes() {
  const response = await fetch(`${agent.url}/.well-known/agent-card.json`, { headers: { 'a2a-version': '1.0' } });
  const { securitySchemes = {}, securityRequirements = [] } = (await response.json()) as AgentCard;
  return securityRequirements.flatMap(({ schemes }) => Object.keys(schemes).map((name) => securitySchemes[name]));
}

beforeAll(async () => {
  storage = await createStorage();
});
afterEach(() => agent.close());
afterAll(() => storage.remove());

describe('static secrets', () => {
  const [storefrontToken, auditorToken] = ['secret-of-the-storefront', 'secret-of-the-auditor'];

  it('identify the holder of a bearer token, and refuse every operation to anyone else', async () => {
    const rpc = await start({
      auth: {
        bearer: {
          storefront: storefrontToken,
          auditor: { secret: auditorToken, scopes: ['invoices:read'] },
        },
      },
    });
    expect(await callerSeenBy(rpc.with({ authorization: `bearer  ${auditorToken}` }))).toEqual({
      kind: 'identified',
      id: 'auditor',
      scopes: ['invoices:read'],
      claims: {},
    });
    for (const authorization of [undefined, 'Bearer', 'Bearer wrong', `Basic ${auditorToken}`, auditorToken]) {
      expect(await statusFor(rpc.with({ authorization }))).toBe(401);
    }
    for (const method of ['SendStreamingMessage', 'GetTask', 'ListTasks', 'CancelTask', 'SubscribeToTask', 'Nothing']) {
      const response = await rpc.request(method, { id: 'a' });
      expect([response.status, response.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
    }
    expect(await declaredSchemes()).toEqual([{ httpAuthSecurityScheme: { scheme: 'Bearer' } }]);
  });

  it('identify the holder of an API key', async () => {
    const rpc = await start({
      auth: { apiKeys: { storefront: storefrontToken }, header: 'X-Billing-Key' },
    });
    expect(await callerSeenBy(rpc.with({ 'x-billing-key': storefrontToken }))).toMatchObject({ id: 'storefront' });
    expect(await statusFor(rpc.as(storefrontToken))).toBe(401);
    expect(await declaredSchemes()).toEqual([{ apiKeySecurityScheme: { location: 'header', name: 'X-Billing-Key' } }]);
  });

  skipUnless(hasPostgres, it)('are neither stored nor logged', async () => {
    const database = await createDatabase();
    const rpc = await start({ auth: { bearer: { storefront: storefrontToken } } }, { storage: database });
    await rpc.as(storefrontToken).send('who');
    await statusFor(rpc.as(auditorToken));
    const [{ stored }] = await database.query("SELECT schema_to_xml('a2a', true, true, '')::text AS stored");
    await agent.close();
    await database.remove();
    expect(stored).toContain('storefront');
    expect([stored, ...logs].join()).not.toContain('secret-of');
  });
});

describe('JWTs', () => {
  let keys: Awaited<ReturnType<typeof generateKeyPair>>;
  let keyServer: RecordingWebhook;
  const valid = { iss: 'https://login.example.com/', aud: 'billing', sub: 'user-7', exp: 4_000_000_000 };
  const signed = (claims: JWTPayload, key = keys.privateKey) =>
    new SignJWT({ ...valid, ...claims }).setProtectedHeader({ alg: 'ES256' }).sign(key);
  const startWith = (jwksUrl: string) =>
    start({
      auth: { jwt: { jwksUrl, issuer: 'https://login.example.com/', audience: 'billing' } },
    });

  beforeAll(async () => {
    keys = await generateKeyPair('ES256');
    const jwks = JSON.stringify({ keys: [await exportJWK(keys.publicKey)] });
    keyServer = await RecordingWebhook.start(({ path }, response) =>
      response.writeHead(path === '/down' ? 500 : 200).end(jwks),
    );
  });
  afterAll(() => keyServer.close());

  it('identify their subject, with its scopes and claims, and are refused if anything is amiss', async () => {
    const rpc = await startWith(keyServer.url);
    const token = await signed({ scope: 'read write', tenant: 't' });
    expect(await callerSeenBy(rpc.as(token))).toMatchObject({
      id: 'user-7',
      scopes: ['read', 'write'],
      claims: { tenant: 't' },
    });
    const faults = [{ iss: 'other' }, { aud: 'other' }, { exp: 1 }, { exp: undefined }, { sub: undefined }];
    const refused = [
      ...(await Promise.all(faults.map((claims) => signed(claims)))),
      await signed({}, (await generateKeyPair('ES256')).privateKey),
      await new SignJWT(valid).setProtectedHeader({ alg: 'HS256' }).sign(new Uint8Array(32)),
      new UnsecuredJWT(valid).encode(),
      'not.a.token',
      '',
    ];
    expect(await Promise.all(refused.map((bad) => statusFor(rpc.as(bad))))).toEqual(refused.map(() => 401));
    expect(keyServer.deliveries).toHaveLength(1);
  });

  it('may be tried again when the keys cannot be fetched, and the log says why', async () => {
    const rpc = await startWith(`${keyServer.url}down`);
    expect(await statusFor(rpc.as(await signed({})))).toBe(503);
    expect(logs).toContainEqual(expect.stringContaining(`${keyServer.url}down`));
  });
});

describe("the host's own means", () => {
  @Injectable()
  class Sessions {
    readonly users = new Map([
      ['known', { id: 7, roles: ['clerk'], passwordHash: 'secret' }],
      ['nameless', {}],
    ]);
  }

  @Injectable()
  class SessionGuard implements CanActivate {
    constructor(private readonly sessions: Sessions) {}

    canActivate(context: ExecutionContext) {
      const request = context.switchToHttp().getRequest();
      if (!request.headers['x-session']) throw new UnauthorizedException();
      request.user = this.sessions.users.get(request.headers['x-session']);
      return request.user !== undefined;
    }
  }

  it('may be guards, of whose user only the mapped part is kept', async () => {
    const options: { auth: AuthOptions } = {
      auth: {
        guards: [SessionGuard],
        caller: ({ user }) => ({ id: user.id, scopes: user.roles }),
        scheme: { apiKeySecurityScheme: { location: 'header', name: 'X-Session' } },
      },
    };
    const rpc = await start(options, { providers: [Sessions, SessionGuard] });
    const session = (id?: string) => rpc.with({ 'x-session': id });
    expect(await callerSeenBy(session('known'))).toEqual({
      kind: 'identified',
      id: '7',
      scopes: ['clerk'],
      claims: {},
    });
    expect(await Promise.all([undefined, 'unknown', 'nameless'].map(session).map(statusFor))).toEqual([401, 403, 401]);
    expect(await declaredSchemes()).toMatchObject([{ apiKeySecurityScheme: { name: 'X-Session' } }]);
  });

  it('may be a function', async () => {
    const accounts = { byToken: async (header?: string) => (header === 'Bearer a' ? { id: 'host' } : undefined) };
    const rpc = await start({
      auth: async (request) => {
        const account = await accounts.byToken(request.headers.authorization);
        return account && { id: account.id };
      },
    });
    expect(await callerSeenBy(rpc.as('a'))).toMatchObject({ kind: 'identified', id: 'host' });
    expect(await statusFor(rpc.as('b'))).toBe(401);
  });

  it('do not turn scopes given as one string into a match for any part of it', async () => {
    const providers = [skill('purge', () => 'purged', { scopes: ['admin'] })];
    const rpc = await start({ auth: () => ({ id: 'a', scopes: 'read not-admin' as never }) }, { providers });
    expect((await rpc.request('SendMessage', message('go', { skill: 'purge' }))).status).toBe(403);
    expect(dataOf((await rpc.send('who', { skill: 'whoami' })).artifacts![0])).toMatchObject({
      scopes: ['read', 'not-admin'],
    });
  });
});
