import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import {
  HttpException,
  Inject,
  Injectable,
  Scope,
  SetMetadata,
  UseGuards,
  type ExecutionContext,
} from '@nestjs/common';
import { APP_GUARD, Reflector, REQUEST } from '@nestjs/core';
import { AgentSkill } from 'nest-a2a';
import type { TestApp } from '../../support/app.js';
import { message, outputOf, RpcCaller } from '../../support/index.js';
import { ADAPTERS, startAgents } from '../bindings/fixtures.js';
import { Socket, WAY_NAMES, WAYS } from '../bindings/ways/index.js';

const revoked = new Set<string>();

@Injectable()
class TokenGuard {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    request.user = { name: request.headers.authorization?.slice('Bearer '.length) };
    return request.user.name !== undefined && !revoked.has(request.user.name);
  }
}

@Injectable({ scope: Scope.REQUEST })
class ScopedGuard {
  constructor(@Inject(REQUEST) private readonly request: any) {}

  canActivate() {
    return this.request.headers.authorization !== 'Bearer mallory';
  }
}

@Injectable()
class ClosedUnlessPublic {
  constructor(private readonly reflector: Reflector) {}

  canActivate(context: ExecutionContext) {
    return this.reflector.get('public', context.getHandler()) === true;
  }
}

/** Counts as @nestjs/throttler does. */
@Injectable()
class RateLimit {
  private readonly counts = new Map<string, number>();

  canActivate(context: ExecutionContext) {
    const key = [context.getClass().name, context.getHandler().name, context.switchToHttp().getRequest().ip].join();
    this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
    context
      .switchToHttp()
      .getResponse()
      .header('x-count', `${this.counts.get(key)}`);
    if (this.counts.get(key)! > 3) throw new HttpException('Too many requests', 429);
    return true;
  }
}

@Injectable()
class AdminSkills {
  @UseGuards({ canActivate: (context) => context.switchToHttp().getRequest().user.name === 'root' })
  @AgentSkill({ id: 'admin', description: 'For root' })
  admin() {
    return 'done';
  }
}

const guardsShouter = {
  canActivate(context: ExecutionContext) {
    const { url, user } = context.switchToHttp().getRequest();
    return !url.startsWith('/a2a/shouter') || user.name === 'root';
  },
};

@Injectable({ scope: Scope.REQUEST })
class CountingSkills {
  private runs = 0;

  @AgentSkill({ id: 'runs', description: 'Counts the runs of its instance' })
  count() {
    return `${++this.runs}`;
  }
}

describe.each(ADAPTERS)("the host's guards on %s", (adapter) => {
  let app: TestApp;
  beforeAll(async () => {
    app = await startAgents({
      adapter,
      providers: [
        AdminSkills,
        CountingSkills,
        ...[TokenGuard, ClosedUnlessPublic].map((useClass) => ({ provide: APP_GUARD, useClass })),
        { provide: APP_GUARD, useValue: guardsShouter },
        { provide: APP_GUARD, useClass: ScopedGuard, scope: Scope.REQUEST },
      ],
      options: {
        auth: { caller: (request) => ({ id: request.user.name }) },
        controllerDecorators: [SetMetadata('public', true)],
      },
      configure: (host) =>
        host.use((request: any, response: any, next: () => void) =>
          request.headers['x-blocked'] ? response.writeHead(451).end() : next(),
        ),
    });
  });
  afterAll(() => app.close());
  beforeEach(() => revoked.clear());

  describe.each(WAY_NAMES)('%s', (name) => {
    const send = async (token?: string, skill?: string) =>
      outputOf((await (await WAYS[name]({ url: app.rpc.url, token })).send(message('hi', { skill }))).task!);

    it('meets the global ones, request-scoped or not', async () => {
      expect(await send('alice')).toBe('hi');
      await expect(send()).rejects.toThrow(/403|forbidden/i);
      await expect(send('mallory')).rejects.toThrow(/403|forbidden/i);
    });

    it("meets a skill's own, with the user that a global one set", async () => {
      expect(await send('root', 'admin')).toBe('done');
      await expect(send('alice', 'admin')).rejects.toThrow(/forbidden/i);
    });
  });

  it("holds a tenant to the rule for its agent's URL", async () => {
    const params = { ...message('hi'), tenant: 'shouter' };
    const sendAs = async (token: string) => [
      await app.rpc.as(token).request('SendMessage', params),
      await new RpcCaller(`${app.rpc.url}/message:send`).as(token).post(JSON.stringify(params)),
      await fetch(`${app.rpc.url}/tasks?tenant=shouter`, { headers: { authorization: `Bearer ${token}` } }),
    ];
    expect((await sendAs('alice')).map(({ status }) => status)).toEqual([403, 403, 403]);
    for (const response of await sendAs('root')) expect(await response.text()).toContain('TASK_STATE_COMPLETED');

    const overGrpc = async (token: string) =>
      (await WAYS.gRPC({ url: `${app.rpc.url}/shouter`, token })).send(message('hi'));
    await expect(overGrpc('alice')).rejects.toThrow(/forbidden/i);
    expect(outputOf((await overGrpc('root')).task!)).toBe('HI');

    const socket = await Socket.open({ url: app.rpc.url, token: 'alice' });
    const { error } = await socket.reply(socket.request('SendMessage', params));
    expect(error).toMatchObject({ code: -32602, message: expect.stringContaining('/shouter') });
  });

  it('makes request-scoped providers anew for each message on a WebSocket', async () => {
    const way = await WAYS.WebSocket({ url: app.rpc.url, token: 'alice' });
    const runs = async () => outputOf((await way.send(message('hi', { skill: 'runs' }))).task!);
    expect([await runs(), await runs()]).toEqual(['1', '1']);
  });

  it('asks them again for each message on a WebSocket', async () => {
    const socket = await Socket.open({ url: app.rpc.url, token: 'alice' });
    await socket.call('SendMessage', message('hi'));
    revoked.add('alice');
    const { error } = await socket.reply(socket.request('SendMessage', message('hi')));
    expect(error).toMatchObject({ code: -32000, data: [{ reason: 'WS_PERMISSION_DENIED' }] });
  });

  it('takes a handshake through the middleware', async () => {
    await expect(Socket.open({ url: app.rpc.url, token: 'alice', headers: { 'x-blocked': '1' } })).rejects.toThrow(
      /451/,
    );
  });
});

it.each(ADAPTERS)('counts JSON-RPC, WebSocket messages and gRPC against one rate limit on %s', async (adapter) => {
  const app = await startAgents({
    adapter,
    providers: [{ provide: APP_GUARD, useClass: RateLimit }],
  });
  try {
    const names = ['JSON-RPC', 'WebSocket', 'gRPC'] as const;
    const ways = await Promise.all(names.map((name) => WAYS[name]({ url: app.rpc.url, token: 'alice' })));
    for (const way of ways) await way.send(message('hi'));
    for (const way of ways) await expect(way.send(message('hi'))).rejects.toThrow(/too many requests/i);
  } finally {
    await app.close();
  }
});
