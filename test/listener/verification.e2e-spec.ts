import { hash, randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { Body, Controller, Injectable, Post, Scope, type Provider } from '@nestjs/common';
import { Redis } from 'ioredis';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT, type JWTPayload } from 'jose';
import {
  A2aListenerModule,
  OnTaskNotification,
  RedisHandledStore,
  TaskNotification,
  TaskState,
  type A2aListenerOptions,
} from 'nest-a2a/listener';
import { startModule, type AdapterName } from '../support/app.js';
import { createRedis, gate, hasRedis, RecordingWebhook, skipUnless, until } from '../support/index.js';

const AUDIENCE = 'https://hooks.example/notify';

let seen: TaskNotification[];
let finished: string[];
let onNotification: () => unknown;

@Injectable()
class Handlers {
  @OnTaskNotification()
  async any(notification: TaskNotification) {
    await onNotification();
    seen.push(notification);
  }

  @OnTaskNotification({ agent: 'billing', state: TaskState.Completed })
  billed({ taskId }: TaskNotification) {
    finished.push(taskId);
  }
}

@Controller('own')
class OwnController {
  @Post()
  echo(@Body() body: object) {
    return body;
  }
}

async function newKey(alg = 'ES256') {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  const kid = randomUUID();
  return { alg, kid, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
}

const [key, oldKey, strangersKey] = await Promise.all([newKey(), newKey('RS256'), newKey()]);
const published = [key.jwk, oldKey.jwk];
let agent: RecordingWebhook;
let stranger: RecordingWebhook;

beforeAll(async () => {
  agent = await RecordingWebhook.start(({ path }, response) => {
    if (path === '/.well-known/jwks.json') return response.end(JSON.stringify({ keys: published }));
    if (!path.startsWith('/billing/')) return response.writeHead(404).end();
    return response.end(JSON.stringify({ name: 'Billing', url: 'https://billing.example/a2a' }));
  });
  stranger = await RecordingWebhook.start((_request, response) =>
    response.end(JSON.stringify({ keys: [strangersKey.jwk] })),
  );
});
afterAll(() => Promise.all([agent.close(), stranger.close()]));
beforeEach(() => {
  [seen, finished, onNotification] = [[], [], () => {}];
});

const optionsOf = (): A2aListenerOptions => ({
  url: 'https://hooks.example',
  bodyBytes: 2 ** 21,
  agents: {
    billing: { url: `${agent.url}billing`, token: 'billing-token' },
    archive: { jwksUrl: `${agent.url}.well-known/jwks.json`, token: 'archive-token', version: '0.1' },
    official: { unsigned: true, token: 'official-token' },
  },
});

const start = (options: Partial<A2aListenerOptions> = {}, adapter?: AdapterName, providers: Provider[] = [Handlers]) =>
  startModule(
    { imports: [A2aListenerModule.forRoot({ ...optionsOf(), ...options })], controllers: [OwnController], providers },
    { adapter },
  );

const update = (state: string = TaskState.Completed) => ({
  statusUpdate: { taskId: 't1', contextId: 'c1', status: { state } },
});
const now = () => Math.floor(Date.now() / 1000);

function claimsFor(body: string): JWTPayload {
  const digest = hash('sha256', body);
  return {
    iss: `${agent.url}billing`,
    aud: AUDIENCE,
    iat: now(),
    exp: now() + 300,
    jti: randomUUID(),
    task_id: 't1',
    request_body_sha256: digest,
  };
}

async function signed({
  event = update() as object,
  claims = {},
  header = {},
  signer = key,
  token = 'billing-token',
} = {}) {
  const body = JSON.stringify(event);
  const jwt = await new SignJWT({ ...claimsFor(body), ...claims })
    .setProtectedHeader({ alg: signer.alg, kid: signer.kid, ...header })
    .sign(signer.privateKey);
  return {
    body,
    headers: { 'a2a-notification-signature': jwt, 'x-a2a-notification-token': token } as Record<string, string>,
  };
}

const unsigned = (event: unknown, token = 'official-token') => ({
  body: JSON.stringify(event),
  headers: { 'x-a2a-notification-token': token },
});

type Request = { body: string; headers: Record<string, string> };

async function postTo(url: string, request: Request | Promise<Request>) {
  const { body, headers } = await request;
  const response = await fetch(`${url}/notify`, {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/a2a+json', ...headers },
  });
  return `${response.status} ${await response.text()}`.trim();
}

describe.each(['express', 'fastify'] as const)('the listener on %s', (adapter) => {
  let listener: Awaited<ReturnType<typeof start>>;
  const post = (request: Request | Promise<Request>) => postTo(listener.url, request);
  beforeAll(async () => {
    listener = await start({}, adapter);
  });
  afterAll(() => listener.close());

  it('gives a verified notification to the handlers whose filters it meets', async () => {
    expect(await post(signed({ event: update(TaskState.Working) }))).toBe('204');
    expect(await post(unsigned(update()))).toBe('204');
    expect(finished).toEqual([]);
    expect(await post(signed({ claims: { iss: 'https://billing.example/a2a' } }))).toBe('204');
    expect(finished).toEqual(['t1']);
    expect(seen.map(({ agent }) => agent)).toEqual(['billing', 'official', 'billing']);
  });

  it.each<[string, () => Promise<Request> | Request, RegExp]>([
    [
      'an altered body',
      async () => ({ ...(await signed()), body: JSON.stringify(update(TaskState.Failed)) }),
      /not the one that was signed/,
    ],
    ['an expired signature', () => signed({ claims: { exp: now() - 60 } }), /"exp"/],
    ['an old signature that never expires', () => signed({ claims: { iat: now() - 600, exp: undefined } }), /"iat"/],
    ['a signature with no time', () => signed({ claims: { iat: undefined } }), /"iat"/],
    ['another audience', () => signed({ claims: { aud: 'https://hooks.example/other' } }), /not addressed to/],
    ['no audience', () => signed({ claims: { aud: undefined } }), /not addressed to/],
    [
      'another agent of the same service',
      () => signed({ claims: { iss: `${agent.url}shipping` } }),
      /not a trusted agent/,
    ],
    ['no issuer', () => signed({ claims: { iss: undefined } }), /no issuer/],
    ["another task's signature", () => signed({ claims: { task_id: 't2' } }), /another task/],
    ['a wrong token', () => signed({ token: 'guess' }), /token/],
    ['a token without a signature', () => unsigned(update(), 'billing-token'), /not signed/],
    [
      'a forged signature',
      () => signed({ signer: { ...strangersKey, kid: key.kid } }),
      /signature verification failed/,
    ],
    [
      'the algorithm none',
      async () => {
        const { body, headers } = await signed();
        return {
          body,
          headers: { ...headers, 'a2a-notification-signature': new UnsecuredJWT(claimsFor(body)).encode() },
        };
      },
      /"alg"/,
    ],
  ])('keeps %s from the handlers', async (_title, request, reason) => {
    const answer = await post(request());
    expect([answer.slice(0, 3), seen]).toEqual(['401', []]);
    expect(answer).toMatch(reason);
  });

  it('fetches no key or card from where a notification points', async () => {
    const header = { jku: stranger.url, x5u: stranger.url, jwk: strangersKey.jwk };
    expect(await post(signed({ signer: strangersKey, header }))).toMatch(/^(401|503)/);
    expect(await post(signed({ signer: strangersKey, claims: { iss: stranger.url } }))).toMatch(/^401/);
    expect([stranger.deliveries, seen]).toEqual([[], []]);
  });

  it('follows a rotation of keys', async () => {
    const signer = await newKey();
    published.push(signer.jwk);
    const request = await signed({ signer });
    const answers = new Set<string>();
    await until(async () => answers.add((await post(request)).slice(0, 3)).has('204'));
    expect([answers.has('401'), seen.length]).toEqual([false, 1]);
  });

  it('drops a repeat, even when it is signed afresh', async () => {
    const request = await signed({ claims: { jti: 'once' } });
    const again = signed({ claims: { jti: 'once', iat: now() - 1 } });
    expect([await post(request), await post(request), await post(again)]).toEqual(['204', '204', '204']);
    expect(seen).toHaveLength(1);
  });

  it('keeps unsigned chunks that happen to be alike, and drops other unsigned repeats', async () => {
    const chunk = {
      artifactUpdate: { taskId: 't1', artifact: { artifactId: 'a', parts: [{ text: 'ha' }] }, append: true },
    };
    for (const event of [chunk, chunk, update(TaskState.Failed), update(TaskState.Failed)]) await post(unsigned(event));
    expect(seen).toHaveLength(3);
  });

  it('answers 500 when a handler throws, and on the retry calls only that handler', async () => {
    const request = await signed();
    onNotification = () => Promise.reject(new Error('secret detail'));
    expect(await post(request)).toBe('500 The notification could not be handled');
    onNotification = () => {};
    expect(await post(request)).toBe('204');
    expect([seen.length, finished.length]).toEqual([1, 1]);
  });

  it('gives every dialect one shape', async () => {
    const artifact = (part: object) => ({ name: 'sum', parts: [{ ...part, text: '42' }] });
    const v1 = {
      task: {
        id: 't1',
        contextId: 'c1',
        status: { state: TaskState.Completed },
        artifacts: [{ artifactId: '0', ...artifact({}) }],
      },
    };
    const v0_3 = {
      kind: 'task',
      id: 't1',
      contextId: 'c1',
      status: { state: 'completed' },
      artifacts: [{ artifactId: '0', ...artifact({ kind: 'text' }) }],
    };
    const v0_1 = {
      id: 't1',
      sessionId: 'c1',
      status: { state: 'completed' },
      artifacts: [{ index: 0, ...artifact({ type: 'text' }) }],
    };
    const claims = { iss: undefined, aud: undefined, jti: undefined, exp: undefined, task_id: undefined };
    await post(signed({ event: v1 }));
    await post(signed({ event: v0_3 }));
    await post(signed({ event: v0_1, claims, signer: oldKey, token: 'archive-token' }));
    const shape = {
      taskId: 't1',
      contextId: 'c1',
      status: v1.task.status,
      artifacts: [{ artifact: v1.task.artifacts[0] }],
      event: v1,
    };
    expect(seen).toMatchObject([shape, shape, { ...shape, agent: 'archive' }]);
  });

  it("takes bodies beyond the host's limit, and refuses those beyond its own or of another kind", async () => {
    const ofSize = (size: number) => ({
      message: { messageId: `${size}`, role: 'ROLE_AGENT', parts: [{ text: 'x'.repeat(size) }] },
    });
    expect(await post(unsigned(ofSize(1.5 * 2 ** 20)))).toBe('204');
    expect(await post(unsigned(ofSize(2 ** 21)))).toMatch(/^413/);
    expect(await post(unsigned({ hello: true }))).toMatch(/^400 .*id: is required/);
    expect(seen).toHaveLength(1);
  });

  it("answers the challenge as plain text, and leaves the host's routes alone", async () => {
    const challenge = await fetch(`${listener.url}/notify?validationToken=${encodeURIComponent('<b>1</b>')}`);
    expect([challenge.headers.get('content-type'), await challenge.text()]).toEqual([
      'text/plain; charset=utf-8',
      '<b>1</b>',
    ]);
    const own = await fetch(`${listener.url}/own`, {
      method: 'POST',
      body: '{"a":1}',
      headers: { 'content-type': 'application/json' },
    });
    expect(await own.json()).toEqual({ a: 1 });
  });
});

describe('the listener', () => {
  it('asks for a retry while the keys cannot be fetched', async () => {
    const listener = await start();
    await agent.close();
    const whileAway = await postTo(listener.url, signed());
    await agent.listen();
    expect([whileAway.slice(0, 3), await postTo(listener.url, signed())]).toEqual(['503', '204']);
    await listener.close();
  });

  skipUnless(hasRedis, it)('handles a notification once across replicas that share Redis', async () => {
    const server = await createRedis();
    const redis = new Redis(server.url);
    const store = new RedisHandledStore(redis);
    const [one, other] = [await start({ store }), await start({ store })];
    try {
      const request = await signed({ event: update(TaskState.Working) });
      const [entered, release] = [gate(), gate()];
      onNotification = async () => {
        entered.open();
        await release.opened;
        throw new Error('Not this time');
      };
      const first = postTo(one.url, request);
      await entered.opened;
      expect(await postTo(other.url, request)).toMatch(/^503/);
      release.open();
      expect(await first).toMatch(/^500/);
      onNotification = () => {};
      expect([await postTo(other.url, request), await postTo(one.url, request), seen.length]).toEqual([
        '204',
        '204',
        1,
      ]);
    } finally {
      await Promise.all([one.close(), other.close(), redis.quit()]);
      await server.remove();
    }
  });

  it.each<[any, RegExp]>([
    [{ a: { url: 'https://a.example' } }, /token that your sends register/],
    [{ a: { token: 't' } }, /needs url or jwksUrl/],
    [{ a: { token: false, unsigned: true } }, /needs a token/],
    [
      { a: { token: 't', unsigned: true }, b: { token: 't', url: 'https://b.example' } },
      /must differ from that of "b"/,
    ],
    [{ other: { token: 't', unsigned: true } }, /Handlers.billed listens to the agent "billing"/],
  ])('does not boot with the agents %j', async (agents, reason) => {
    await expect(start({ agents })).rejects.toThrow(reason);
  });

  it('does not boot with a handler that it could never call', async () => {
    const providers = [{ provide: Handlers, useClass: Handlers, scope: Scope.REQUEST }];
    await expect(start({}, undefined, providers)).rejects.toThrow(/Handlers.any .* default scope/);
  });
});
