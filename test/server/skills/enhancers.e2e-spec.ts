import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  BadRequestException,
  Catch,
  Inject,
  Injectable,
  Module,
  Scope,
  SetMetadata,
  UseFilters,
  UseGuards,
  UseInterceptors,
  UsePipes,
  ValidationPipe,
  type ArgumentsHost,
  type CallHandler,
  type ExecutionContext,
} from '@nestjs/common';
import { APP_GUARD, APP_INTERCEPTOR, BaseExceptionFilter, Reflector, REQUEST } from '@nestjs/core';
import { IsInt } from 'class-validator';
import { A2aService, AgentSkill, TaskContext, TaskState, textOf, type SkillRequest } from 'nest-a2a';
import { AsyncLocalStorage } from 'node:async_hooks';
import { map, of, timeout } from 'rxjs';
import { startApp, type TestApp } from '../../support/app.js';
import { eventsOf, gate, message, outputOf, until, type RpcCaller } from '../../support/index.js';

const seen: string[] = [];
const revoked = new Set<string>();
const storage = new AsyncLocalStorage<string>();
const stopped = gate();
const Roles = (role: string) => SetMetadata('role', role);

@Injectable()
class RolesGuard {
  constructor(private readonly reflector: Reflector) {}

  canActivate(context: ExecutionContext) {
    const { user } = context.switchToHttp().getRequest();
    seen.push('guard');
    return !revoked.has(user.id) && user.role === this.reflector.get('role', context.getHandler());
  }
}

@Injectable()
class StampPipe {
  transform(text: string) {
    seen.push('pipe');
    if (revoked.has(text)) throw new BadRequestException(`${text} is not to be had`);
    return { text, at: new Date(seen.length) };
  }
}

class Order {
  @IsInt() count!: number;

  double() {
    return this.count * 2;
  }
}

const wrapping = (mark: string) => ({
  intercept: (_: ExecutionContext, next: CallHandler) => next.handle().pipe(map((value) => `${mark}${value}${mark}`)),
});

class OutOfStock extends Error {}
class Late extends Error {}

@Catch(OutOfStock)
class HttpFilter {
  catch(_: OutOfStock, host: ArgumentsHost) {
    host.switchToHttp().getResponse().status(409).json({ message: 'Out of stock' });
  }
}

@Catch(Late)
class AskingFilter {
  catch(_: Late, host: ArgumentsHost) {
    return host.switchToHttp().getRequest<SkillRequest>().a2a.task!.inputRequired('Wait longer?');
  }
}

@Catch()
class LoggingFilter extends BaseExceptionFilter {}

@Injectable()
class Skills {
  @AgentSkill({ id: 'guarded', description: 'd' })
  @UseGuards(RolesGuard)
  @Roles('admin')
  guarded(_: string, task: TaskContext) {
    return task.answer ? 'done' : task.inputRequired('Sure?');
  }

  @AgentSkill({ id: 'scoped', description: 'd', scopes: ['read', 'write'] })
  scoped() {}

  @AgentSkill({ id: 'stubborn', description: 'd' })
  @UseGuards({ canActivate: () => of(false) })
  @UseFilters({ catch: () => 'let in' })
  stubborn() {}

  @AgentSkill<{ text: string; at: Date }>({ id: 'retried', description: 'd', durable: true, attempts: 2, backoffMs: 1 })
  @UseGuards(RolesGuard)
  @UsePipes(StampPipe)
  @Roles('admin')
  retried({ text, at }: { text: string; at: Date }, task: TaskContext) {
    seen.push(`run ${text} ${at.getTime()}`);
    if (task.turn === 1 && task.attempt === 1) throw new Error('Once more');
    return task.answer ? 'done' : task.inputRequired('Sure?');
  }

  @AgentSkill<Order>({ id: 'order', description: 'd', durable: true })
  @UsePipes({ transform: (text: string) => JSON.parse(text) }, new ValidationPipe({ transform: true }))
  order(order: Order) {
    return `${order.double()}`;
  }

  @AgentSkill({ id: 'stock', description: 'd' })
  @UseFilters(LoggingFilter, HttpFilter, AskingFilter)
  async *stock(text: string) {
    yield 'looking';
    throw { stock: new OutOfStock(), late: new Late() }[text] ?? new Error('secret detail');
  }

  @AgentSkill({ id: 'endless', description: 'd' })
  @UseInterceptors({ intercept: (_: ExecutionContext, next: CallHandler) => next.handle().pipe(timeout(30_000)) })
  async *endless() {
    try {
      for (;;) yield await new Promise((resolve) => setTimeout(resolve, 5, '.'));
    } finally {
      stopped.open();
    }
  }
}

@Injectable()
@UseInterceptors(wrapping('*'), {
  intercept: (_: ExecutionContext, next: CallHandler) => storage.run('stored', () => next.handle()),
})
class InterceptedSkills {
  @AgentSkill({ id: 'whole', description: 'd', durable: true })
  @UseInterceptors(wrapping('_'))
  whole() {
    return storage.getStore();
  }

  @AgentSkill({ id: 'chunks', description: 'd' })
  async *chunks(_: string, task: TaskContext) {
    yield* ['a', 'b'];
    return task.inputRequired('More?');
  }

  @AgentSkill({ id: 'observed', description: 'd' })
  observed(_: string, task: TaskContext) {
    return of('a', 'b', task.inputRequired('More?'));
  }
}

@Injectable({ scope: Scope.REQUEST })
class Session {
  static count = 0;
  readonly number = ++Session.count;
  guarded = false;

  constructor(@Inject(REQUEST) readonly request: any) {}
}

@Injectable()
class SessionGuard {
  constructor(private readonly session: Session) {}

  canActivate() {
    return (this.session.guarded = true);
  }
}

@Injectable()
@UseGuards(SessionGuard)
class SessionSkills {
  constructor(private readonly session: Session) {}

  @AgentSkill({ id: 'here', description: 'd' })
  here() {
    const { number, guarded, request } = this.session;
    return { number, guarded, user: request.user, authorization: request.headers.authorization };
  }

  @AgentSkill({ id: 'there', description: 'd', durable: true })
  there() {
    return this.here();
  }
}

class MadeByFactory {
  @AgentSkill({ id: 'made', description: 'd' })
  @UseGuards(RolesGuard)
  @Roles('admin')
  made() {}
}

@Module({ providers: [Session, SessionSkills, { provide: 'made', useFactory: () => new MadeByFactory() }] })
class FeatureModule {}

describe('a skill as a Nest handler', () => {
  let host: TestApp;
  let admin: RpcCaller;
  let guest: RpcCaller;
  const globalCalls: string[] = [];
  const statusOf = async (caller: RpcCaller, ...args: Parameters<typeof message>) =>
    (await caller.request('SendMessage', message(...args))).status;

  beforeAll(async () => {
    host = await startApp({
      options: {
        auth: ({ headers }) => {
          const role = headers.authorization.slice('Bearer '.length);
          return { id: role, scopes: role === 'admin' ? ['read', 'write'] : ['read'], claims: { role } };
        },
      },
      imports: [FeatureModule],
      providers: [
        Skills,
        InterceptedSkills,
        { provide: APP_GUARD, useValue: { canActivate: () => globalCalls.push('guard') > 0 } },
        {
          provide: APP_INTERCEPTOR,
          useValue: { intercept: (_: unknown, next: CallHandler) => globalCalls.push('interceptor') && next.handle() },
        },
      ],
    });
    [admin, guest] = [host.rpc.as('admin'), host.rpc.as('guest')];
  });
  afterAll(() => host.close());

  it.each(['guarded', 'scoped', 'made', 'stubborn'])('answers 403 for %s, and keeps no task', async (skill) => {
    expect(await statusOf(guest, 'hi', { skill })).toBe(403);
    expect((await guest.call<any>('ListTasks', {})).totalSize).toBe(0);
  });

  it.each(['guarded', 'scoped', 'made'])('lets the right caller use %s', async (skill) => {
    expect(await statusOf(admin, 'hi', { skill })).toBe(200);
  });

  it('publishes scopes on the card', async () => {
    const card: any = await (await fetch(`${host.url}/.well-known/agent-card.json`)).json();
    expect(card.skills.find(({ id }: any) => id === 'scoped')).toMatchObject({
      securityRequirements: [{ schemes: { default: { list: ['read', 'write'] } } }],
      security: [{ default: ['read', 'write'] }],
    });
  });

  it('guards an answer, and the task goes on waiting', async () => {
    const { id: taskId } = await admin.send('hi', { skill: 'guarded' });
    revoked.add('admin');
    expect(await statusOf(admin, 'yes', { taskId }).finally(() => revoked.clear())).toBe(403);
    expect(outputOf(await admin.send('yes', { taskId }))).toBe('done');
  });

  it("guards A2aService's callers, but not the host", async () => {
    const a2a = host.app.get(A2aService);
    await expect(a2a.as('ann').send('hi', { skillId: 'guarded' })).rejects.toThrow('Forbidden');
    const { id } = await a2a.as({ id: 'ann', claims: { role: 'admin' } }).send('hi', { skillId: 'guarded' });
    expect(outputOf(await a2a.asHost().answer(id, 'yes'))).toBe('done');
  });

  it('runs guards for each message and pipes for the first, and gives every run the same input', async () => {
    seen.length = 0;
    const { id: taskId } = await admin.send('pens', { skill: 'retried' });
    await admin.send('yes', { taskId });
    expect(seen).toEqual(['guard', 'pipe', 'run pens 2', 'run pens 2', 'guard', 'run pens 2']);
  });

  it('runs the global enhancers once for a skill without a mark', async () => {
    globalCalls.length = 0;
    await admin.send('hi', { skill: 'scoped' });
    expect(globalCalls).toEqual(['guard', 'interceptor']);
  });

  it.each([Scope.DEFAULT, Scope.REQUEST])("shows a skill's mark to a global guard of scope %i", async (scope) => {
    const OnlyFor = Reflector.createDecorator<string>();
    class OwnerGuard {
      canActivate(context: ExecutionContext) {
        const owner = new Reflector().get(OnlyFor, context.getHandler());
        return !owner || owner === context.switchToHttp().getRequest().user.id;
      }
    }
    class Marked {
      @AgentSkill({ id: 'marked', description: 'd' })
      @OnlyFor('owner')
      run() {}
    }
    const { rpc, close } = await startApp({
      options: { auth: { bearer: { owner: 'one', other: 'two' } } },
      providers: [Marked, { provide: APP_GUARD, useClass: OwnerGuard, scope }],
    });
    const statuses = await Promise.all(['one', 'two'].map((token) => statusOf(rpc.as(token), 'hi'))).finally(close);
    expect(statuses).toEqual([200, 403]);
  });

  it("gives a worker the pipe's instance, and the caller its refusal", async () => {
    expect(outputOf(await admin.send('{"count":4}', { skill: 'order' }))).toBe('8');
    expect(await admin.refusal('SendMessage', message('{"count":"x"}', { skill: 'order' }))).toMatchObject({
      code: -32602,
      message: 'count must be an integer number',
    });
  });

  it("puts the class's interceptors around the method's, in their async context", async () => {
    const events = await eventsOf(admin.stream('hi', { skill: 'whole' }));
    expect(events.flatMap(({ artifactUpdate }) => artifactUpdate ?? [])).toMatchObject([
      { artifact: { parts: [{ text: '*_stored_*' }] }, lastChunk: true },
    ]);
  });

  it.each(['chunks', 'observed'])('shows interceptors each chunk of %s, but not its question', async (skill) => {
    const task = await admin.send('hi', { skill });
    expect([outputOf(task), task.status.state]).toEqual(['*a**b*', TaskState.InputRequired]);
  });

  it('stops an intercepted generator on cancel', async () => {
    const { id } = await admin.start('hi', { skill: 'endless' });
    await until(async () => outputOf(await admin.get(id)));
    expect((await admin.cancel(id)).status.state).toBe(TaskState.Canceled);
    await stopped.opened;
  });

  it.each([
    ['stock', TaskState.Failed, /^Out of stock$/],
    ['late', TaskState.InputRequired, /^Wait longer\?$/],
    ['other', TaskState.Failed, /^The skill failed\. Reference: \S+$/],
  ])('hands the error "%s" to its filter', async (text, state, said) => {
    const { status } = await admin.send(text, { skill: 'stock' });
    expect([status.state, textOf(status.message!)]).toEqual([state, expect.stringMatching(said)]);
  });

  it('makes request-scoped providers for each turn, from the request or on a worker from the caller', async () => {
    const run = async (skill: string) => (await admin.send('hi', { skill })).artifacts![0].parts[0].data as any;
    const [first, second, onWorker] = [await run('here'), await run('here'), await run('there')];
    const user = { id: 'admin', scopes: ['read', 'write'], role: 'admin' };
    expect(first).toEqual({ number: second.number - 1, guarded: true, user, authorization: 'Bearer admin' });
    expect(onWorker).toEqual({ number: second.number + 2, guarded: false, user });
  });
});
