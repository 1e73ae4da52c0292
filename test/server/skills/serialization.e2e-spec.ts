import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  ClassSerializerInterceptor,
  Controller,
  Get,
  Injectable,
  SerializeOptions,
  StandardSchemaSerializerInterceptor,
  UseInterceptors,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { Exclude, Expose, Transform, Type } from 'class-transformer';
import { A2aService, AgentSkill, dataOf, executorSkill, parts, TaskContext, TaskState, type Task } from 'nest-a2a';
import { z } from 'zod';
import { logs, skill, startApp, type TestApp } from '../../support/app.js';
import { LOOPBACK, outputOf, RecordingWebhook } from '../../support/index.js';

class Badge {
  label = 'gold';
  @Exclude() serial = 'SECRET serial';
}

class User {
  @Expose({ name: 'login' }) name = 'ada';
  @Exclude() passwordHash = 'SECRET hash';
  @Transform(({ value }) => `…${value.slice(-4)}`) card = 'SECRET 4242';
  @Expose({ groups: ['staff'] }) notes = 'for staff';
  _internal = 'SECRET prefixed';
  joined = new Date(0);
  badges = [new Badge()];
  @Type(() => Badge) best = { label: 'plain', serial: 'SECRET of a plain object' };

  @Expose()
  get greeting() {
    return `Hello, ${this.name}`;
  }
}

/** As a decimal library has it. */
class Money {
  readonly #cents = 1250;

  toJSON() {
    return (this.#cents / 100).toFixed(2);
  }
}

class Account {
  balance = new Money();
  @Exclude() pin = 'SECRET pin';
  @Exclude() owner = this;
}

class Copied {
  name = 'ada';
  @Exclude() pin = 'SECRET pin';
  @Transform(() => '…') card = 'SECRET card';
  token = 'SECRET token';

  toJSON() {
    const { token: _token, ...rest } = this;
    return { ...rest, kind: 'copied' };
  }
}

class Purchase {
  @Transform(({ value }) => value.toUpperCase()) status = 'open';
  declare resetToken?: string;
  buyer?: { name: string };

  @Expose()
  get buyerName() {
    return this.buyer!.name;
  }
}
Exclude()(Purchase.prototype, 'resetToken');

class Price {
  @Transform(({ value }) => value / 100, { toPlainOnly: true }) amount!: number;
}

class Opaque {
  readonly #total = 5;

  get total() {
    return this.#total;
  }
}

@Controller('user')
class UserController {
  @Get()
  get() {
    return new User();
  }
}

@Injectable()
class MarkedSkills {
  @AgentSkill({ id: 'staff', description: 'Shows a group' })
  @SerializeOptions({ groups: ['staff'] })
  staff(_text: string, task: TaskContext) {
    return task.step('load', () => new User());
  }

  @AgentSkill({ id: 'typed', description: 'Gives plain rows a class' })
  @SerializeOptions({ type: Badge })
  typed() {
    return [{ label: 'row', serial: 'SECRET row' }];
  }

  @AgentSkill({ id: 'own', description: 'Has a serializer of its own' })
  @UseInterceptors(ClassSerializerInterceptor)
  @SerializeOptions({ type: Price })
  own() {
    return { amount: 12_300 };
  }

  @AgentSkill({ id: 'schema', description: 'Gives plain rows a schema' })
  @SerializeOptions({ schema: z.object({ label: z.string() }) })
  schema() {
    return [{ label: 'row', serial: 'SECRET row' }];
  }
}

const bytes = () => new TextEncoder().encode('pdf').buffer;
let calls = 0;
const UNSENDABLE: Record<string, [value: unknown, problem: string]> = {
  map: [{ byId: new Map([['a', 1]]) }, '.byId is of type Map'],
  set: [[new Set([1])], '[0] is of type Set'],
  error: [{ cause: new Error('lost') }, '.cause is of type Error'],
  promise: [{ rows: Promise.resolve([]) }, '.rows is of type Promise'],
  nan: [{ mean: NaN }, '.mean is NaN'],
  date: [{ at: new Date(NaN) }, '.at is an invalid Date'],
  floats: [{ vector: new Float32Array(1) }, '.vector is of type Float32Array'],
  opaque: [{ sum: new Opaque() }, '.sum is a Opaque with only private fields'],
  method: [Object.assign(new Badge(), { revoke: () => calls++ }), '.revoke is a function'],
};

const providers = [
  MarkedSkills,
  skill('returned', () => new User()),
  skill('yielded', async function* () {
    yield new User();
  }),
  skill('in parts', () => parts({ data: new User() })),
  skill('in an artifact', (_text, task) => task.artifact('user').end(new User())),
  skill('from a step', (_text, task) => task.step('load', () => new User()), { durable: true }),
  skill('from nested steps', (_text, task) => task.step('outer', () => task.step('inner', () => new User()))),
  skill('in stored parts', (_text, task) => task.step('load', () => parts({ data: new User() }))),
  {
    provide: 'executor',
    useValue: executorSkill(
      { id: 'from an executor', description: 'An executor', sdk: '0.3' },
      {
        async execute({ taskId, contextId }: any, bus: any) {
          bus.publish({
            kind: 'artifact-update',
            taskId,
            contextId,
            artifact: { artifactId: 'a', parts: [{ kind: 'data', data: new User() }] },
          });
          bus.publish({ kind: 'status-update', taskId, contextId, status: { state: 'completed' }, final: true });
        },
        async cancelTask() {},
      },
    ),
  },
  skill('changed', async (_text, task) => {
    const purchase = await task.step('load', () => new Purchase());
    return Object.assign(purchase, { status: 'paid', resetToken: 'SECRET', buyer: { name: 'ada' } });
  }),
  skill('changed user', async (_text, task) =>
    Object.assign(await task.step('load', () => new User()), { name: 'grace' }),
  ),
  skill('prefixed', () => ({ key: 1, _key: 'SECRET' })),
  skill('approval', (_text, task) =>
    task.answer ? 'read' : task.inputRequired('Who?', z.object({ passwordHash: z.string() })),
  ),
  skill('serialized', (_text, task) => task.serialize(new User())),
  skill('elsewhere', async (_text, task) => {
    await task.progress(new User());
    task.annotate({ user: new User() });
    await task.artifact({ name: 'about', metadata: { user: new User() } }).end('text');
    return task.inputRequired(new User());
  }),
  skill('kept', async (_text, task) => {
    task.state.user ??= await task.step('load', () => new User());
    if (!task.answer) return task.inputRequired('Go on?');
    const user = task.state.user as User;
    await task.emit(`${user.name}, ${user.passwordHash}, ${user.card}, ${user.badges[0].serial}`);
    return user;
  }),
  skill('own JSON', () => [new Account(), new Copied()]),
  skill('bytes', bytes),
  skill('stored bytes', async (_text, task) => new DataView(await task.step('read', bytes)).getUint8(0)),
  skill('unsendable', (name) => (calls++, UNSENDABLE[name][0]), { durable: true, attempts: 3, backoffMs: 1 }),
];

const lastData = ({ artifacts = [] }: Task) => dataOf(artifacts.at(-1)!);

let agent: TestApp;
let routes: Record<string, unknown>;

beforeAll(async () => {
  agent = await startApp({
    providers,
    controllers: [UserController],
    options: { push: { allowHosts: [LOOPBACK] } },
    configure(app) {
      const reflector = app.get(Reflector);
      app.useGlobalInterceptors(
        new ClassSerializerInterceptor(reflector, { excludePrefixes: ['_'] }),
        new StandardSchemaSerializerInterceptor(reflector),
      );
    },
  });
  routes = (await (await fetch(`${agent.url}/user`)).json()) as typeof routes;
});
afterAll(() => agent.close());

describe('a class instance', () => {
  it.each([
    'returned',
    'yielded',
    'in parts',
    'in an artifact',
    'from a step',
    'from nested steps',
    'in stored parts',
    'from an executor',
    'serialized',
  ])("is shown as the service's own route shows it: %s", async (skill) => {
    expect(routes).toMatchObject({ login: 'ada', card: '…4242', greeting: 'Hello, ada' });
    expect(lastData(await agent.rpc.send('?', { skill }))).toEqual(routes);
  });

  it('hides as much in progress, metadata and questions, and from a webhook', async () => {
    const webhook = await RecordingWebhook.start();
    const configuration = { taskPushNotificationConfig: { url: webhook.url } };
    const frames = await (await agent.rpc.stream('?', { skill: 'elsewhere', configuration })).all();
    await webhook.received(({ body }) => body.includes('INPUT_REQUIRED'));
    await webhook.close();
    expect(JSON.stringify(frames).match(/Hello, ada/g)).toHaveLength(4);
    expect(JSON.stringify([frames, webhook.bodies()])).not.toContain('SECRET');
  });

  it('keeps every field for its skill, through a step and the state', async () => {
    const { id } = await agent.rpc.send('?', { skill: 'kept' });
    const task = await agent.rpc.send('yes', { taskId: id });
    expect(outputOf(task)).toBe('ada, SECRET hash, SECRET 4242, SECRET serial');
    expect(lastData(task)).toEqual(routes);
  });

  it('is shown as it is now, if the skill has changed it since its step', async () => {
    const purchase = { status: 'PAID', buyer: { name: 'ada' }, buyerName: 'ada' };
    expect(lastData(await agent.rpc.send('?', { skill: 'changed' }))).toEqual(purchase);
    const user = { ...routes, login: 'grace', greeting: 'Hello, grace' };
    expect(lastData(await agent.rpc.send('?', { skill: 'changed user' }))).toEqual(user);
  });

  it("reaches a schema whole from the application's own code, and the history as it is shown", async () => {
    const { id } = await agent.rpc.send('?', { skill: 'approval' });
    await agent.app
      .get(A2aService)
      .asHost()
      .answer(id, new User(), { metadata: { by: new User() } });
    const task = await agent.rpc.get(id);
    expect(outputOf(task)).toBe('read');
    expect(task.history!.at(-1)).toMatchObject({ parts: [{ data: routes }], metadata: { by: routes } });
    expect(JSON.stringify(task)).not.toContain('SECRET');
  });

  it("is transformed once under a serializer of the skill's own", async () => {
    expect(lastData(await agent.rpc.send('?', { skill: 'own' }))).toEqual({ amount: 123 });
  });

  it("follows a skill's @SerializeOptions()", async () => {
    expect(lastData(await agent.rpc.send('?', { skill: 'staff' }))).toEqual({ ...routes, notes: 'for staff' });
    for (const skill of ['typed', 'schema'])
      expect(lastData(await agent.rpc.send('?', { skill }))).toEqual([{ label: 'row' }]);
  });

  it('is shown by its own toJSON(), which cannot undo a decorator', async () => {
    expect(lastData(await agent.rpc.send('?', { skill: 'own JSON' }))).toEqual([
      { balance: '12.50' },
      { name: 'ada', card: '…', kind: 'copied' },
    ]);
  });
});

describe('output', () => {
  it("leaves out the fields with the global serializer's prefixes", async () => {
    expect(lastData(await agent.rpc.send('?', { skill: 'prefixed' }))).toEqual({ key: 1 });
  });

  it('takes an ArrayBuffer for a file, and a step gives it back as one', async () => {
    expect((await agent.rpc.send('?', { skill: 'bytes' })).artifacts![0].parts[0].raw).toBe(btoa('pdf'));
    expect(lastData(await agent.rpc.send('?', { skill: 'stored bytes' }))).toBe('p'.charCodeAt(0));
  });

  it.each(Object.keys(UNSENDABLE))(
    'that would lose something fails the task at once, and names the path: %s',
    async (name) => {
      calls = 0;
      const task = await agent.rpc.send(name, { skill: 'unsendable' });
      expect([task.status.state, task.artifacts, calls]).toEqual([TaskState.Failed, undefined, 1]);
      expect(logs.findLast((line) => line.includes(task.id))).toContain(`The content${UNSENDABLE[name][1]}`);
    },
  );
});
