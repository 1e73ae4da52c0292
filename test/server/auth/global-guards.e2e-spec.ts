import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  Body,
  Controller,
  HttpCode,
  Inject,
  Injectable,
  Module,
  Optional,
  Post,
  Scope,
  SetMetadata,
  UseGuards,
  type ExecutionContext,
  type Provider,
  type Type,
} from '@nestjs/common';
import { APP_GUARD, Reflector, REQUEST } from '@nestjs/core';
import { A2aService, AgentSkill, dataOf, type SkillRequest } from 'nest-a2a';
import { AgentTool } from 'nest-a2a/ai';
import { skill, startApp, type AppSetup, type TestApp } from '../../support/app.js';
import { message } from '../../support/index.js';

type Decorator = (...args: any[]) => unknown;

const Skill = (id: string) => AgentSkill({ id, description: id });
const isSkill = (context: ExecutionContext) => 'a2a' in context.switchToHttp().getRequest();

const Wrapped: MethodDecorator = (_target, _name, descriptor: PropertyDescriptor) => {
  const inner = descriptor.value;
  descriptor.value = (...args: unknown[]) => inner(...args);
  for (const key of Reflect.getMetadataKeys(inner)) {
    Reflect.defineMetadata(key, Reflect.getMetadata(key, inner), descriptor.value);
  }
};

function skillWith(id: string, { method = [], type = [], parent = [] }: Record<string, Decorator[]>): Type {
  class Parent {}
  @Injectable()
  class Skills extends Parent {
    @Skill(id)
    run() {}
  }
  const descriptor = Object.getOwnPropertyDescriptor(Skills.prototype, 'run')!;
  for (const decorate of method) decorate(Skills.prototype, 'run', descriptor);
  Object.defineProperty(Skills.prototype, 'run', descriptor);
  for (const decorate of type) decorate(Skills);
  for (const decorate of parent) decorate(Parent);
  return Skills;
}

async function statusOf(setup: AppSetup): Promise<number> {
  const { rpc, close } = await startApp(setup);
  return (await rpc.request('SendMessage', message('hi')).finally(close)).status;
}

describe('a global guard', () => {
  const KEYS = ['__roles__', 'scope:required', 'a2a:role', 'swagger/x', 'path', 'host', 'method', Symbol('role')];
  const MARKED: [string, Record<string, Decorator[]>][] = [
    ...KEYS.flatMap((key) =>
      ['method', 'type', 'parent'].map((place): (typeof MARKED)[0] => [
        `${String(key)} on the ${place}`,
        { [place]: [SetMetadata(key, 'admin')] },
      ]),
    ),
    ['a decorator made by Reflector', { method: [Reflector.createDecorator<string>()('admin')] }],
    ['metadata under its name', { method: [Reflect.metadata('role', 'admin')] }],
    ['metadata on the prototype', { method: [(target) => Reflect.defineMetadata('role', 'admin', target)] }],
    ['a property on the method', { method: [(_target, _name, { value }) => (value.role = 'admin')] }],
    ['metadata under a wrapper', { method: [SetMetadata('role', 'admin'), Wrapped] }],
    ['metadata over a wrapper', { method: [Wrapped, SetMetadata('role', 'admin')] }],
    ['a host on the method of a controller', { type: [Controller()], method: [SetMetadata('host', 'admin')] }],
  ];

  @Injectable({ scope: Scope.REQUEST })
  class Ordinary {
    @Optional() @Inject('missing') property?: string;

    constructor(@Optional() @Inject('missing') readonly parameter?: string) {}

    @Skill('provider')
    @AgentTool({ description: 'Also a tool' })
    @UseGuards({ canActivate: () => true })
    @Wrapped
    run() {}
  }

  @Controller({ path: 'own', version: '1' })
  class OrdinaryController {
    @Skill('route')
    @Post()
    @HttpCode(200)
    run(@Body() _text: string) {}
  }

  let host: TestApp;
  beforeAll(async () => {
    host = await startApp({
      controllers: [OrdinaryController],
      providers: [Ordinary, ...MARKED.map(([, places], index) => skillWith(`marked-${index}`, places))],
      configure: (app) => app.useGlobalGuards({ canActivate: (context) => !isSkill(context) }),
    });
  });
  afterAll(() => host.close());

  it.each(MARKED.map(([name], index) => [name, `marked-${index}`]))('runs on a skill with %s', async (_, id) => {
    expect((await host.rpc.request('SendMessage', message('hi', { skill: id }))).status).toBe(403);
    await expect(host.app.get(A2aService).as('ann').send('hi', { skillId: id })).rejects.toThrow('Forbidden');
  });

  it.each(['provider', 'route'])("does not run on a %s that has only the framework's metadata", async (id) => {
    expect((await host.rpc.send('hi', { skill: id })).status.state).toBe('TASK_STATE_COMPLETED');
  });

  it.each(['__public__', Symbol('public'), 'method'])(
    'finds %s of controllerDecorators on the handler',
    async (key) => {
      const canActivate = (context: ExecutionContext) => Reflect.hasMetadata(key, context.getHandler());
      const status = await statusOf({
        options: { controllerDecorators: [SetMetadata(key, true)] },
        providers: [skill('echo', (text) => text), { provide: APP_GUARD, useValue: { canActivate } }],
      });
      expect(status).toBe(200);
    },
  );
});

describe('a global guard of a class that the skill names too', () => {
  let runs = 0;

  @Injectable()
  class StrictGuard {
    readonly #isStrict: boolean;

    constructor(@Inject('strict') isStrict: boolean) {
      this.#isStrict = isStrict;
    }

    canActivate(context: ExecutionContext) {
      return !isSkill(context) || (++runs > 0 && !this.#isStrict);
    }
  }

  const guarded = () => skillWith('guarded', { method: [UseGuards(StrictGuard), SetMetadata('role', 'admin')] });
  const strict = (useValue: boolean): Provider => ({ provide: 'strict', useValue });
  const moduleOf = (...providers: Provider[]) => {
    @Module({ providers })
    class GuardModule {}
    return GuardModule;
  };

  it.each<[string, Provider]>([
    ['a value', { provide: APP_GUARD, useValue: new StrictGuard(true) }],
    ['a factory', { provide: APP_GUARD, useFactory: () => new StrictGuard(true) }],
    ['a class', { provide: APP_GUARD, useClass: StrictGuard }],
    ['a request-scoped class', { provide: APP_GUARD, useClass: StrictGuard, scope: Scope.REQUEST }],
  ])('runs with its own settings when it is %s', async (_, global) => {
    expect(await statusOf({ imports: [moduleOf(global, strict(true))], providers: [guarded(), strict(false)] })).toBe(
      403,
    );
  });

  it("does not stand in for the skill's stricter one", async () => {
    const imports = [moduleOf({ provide: APP_GUARD, useClass: StrictGuard }, strict(false))];
    expect(await statusOf({ imports, providers: [guarded(), strict(true)] })).toBe(403);
  });

  it.each([Scope.DEFAULT, Scope.REQUEST])('runs once if both are made alike, in scope %i', async (scope) => {
    runs = 0;
    const providers = [guarded(), strict(false), { provide: APP_GUARD, useClass: StrictGuard, scope }];
    expect([await statusOf({ providers }), runs]).toEqual([200, 1]);
  });
});

describe("a skill's request.user", () => {
  @Injectable({ scope: Scope.REQUEST })
  class Skills {
    constructor(@Inject(REQUEST) private readonly request: SkillRequest) {}

    @Skill('user')
    user() {
      return this.request.user;
    }
  }

  let host: TestApp;
  beforeAll(async () => {
    const auth = ({ headers }: any) => ({ id: 7, scopes: ['read'], claims: JSON.parse(headers.claims) });
    host = await startApp({ options: { auth }, providers: [Skills] });
  });
  afterAll(() => host.close());

  it.each([
    [
      { id: 'admin', scopes: ['write'], team: 'a' },
      { id: '7', scopes: ['read'], team: 'a' },
    ],
    [{ id: 8 }, { id: '7', scopes: ['read'] }],
    [{ id: 7 }, { id: 7, scopes: ['read'] }],
  ])('has the authenticated id and scopes, given the claims %j', async (claims, user) => {
    const task = await host.rpc.with({ claims: JSON.stringify(claims) }).send('hi');
    expect(dataOf(task.artifacts![0])).toEqual(user);
  });
});
