import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { A2aService, TaskState } from 'nest-a2a';
import { AsyncLocalStorage } from 'node:async_hooks';
import { once } from 'node:events';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { gate, outputOf, until } from '../../support/index.js';

const user = new AsyncLocalStorage<string>();
const [listening, aborted] = [gate(), gate<string | undefined>()];
const whoAmI = () => user.getStore() ?? 'nobody';
const users = Array.from({ length: 40 }, (_, index) => `user-${index}`);

describe("the host's async context", () => {
  let agent: TestApp;
  let a2a: A2aService;

  beforeAll(async () => {
    const providers = [
      skill('plain', async (_text, task) => (await task.step('first', () => 1), whoAmI())),
      skill('durable', whoAmI, { durable: true }),
      skill('held', async (_text, task) => {
        task.signal.addEventListener('abort', () => aborted.open(user.getStore()));
        listening.open();
        await once(task.signal, 'abort');
      }),
    ];
    agent = await startApp({ providers });
    a2a = agent.app.get(A2aService);
  });
  afterAll(() => agent.close());

  const sendAll = (skillId: string) =>
    Promise.all(users.map((name) => user.run(name, () => a2a.as(name).send('hi', { skillId }))));

  it("is a plain skill's own caller's, however many share a commit", async () => {
    expect((await sendAll('plain')).map(outputOf)).toEqual(users);
  });

  it("is nobody's in a durable skill", async () => {
    expect(new Set((await sendAll('durable')).map(outputOf))).toEqual(new Set(['nobody']));
  });

  it("is nobody's in a lifecycle listener", async () => {
    const seen: string[] = [];
    const stop = a2a.onTaskEvent(() => seen.push(whoAmI()));
    await sendAll('plain');
    await until(() => seen.length === 2 * users.length);
    stop();
    expect(new Set(seen)).toEqual(new Set(['nobody']));
  });

  it("is the skill's own in its abort listener, whoever cancels", async () => {
    const { id } = await user.run('ada', () => a2a.as('ada').send('hi', { skillId: 'held', wait: false }));
    await listening.opened;
    const { status } = await user.run('admin', () => a2a.asHost().cancel(id));
    expect([status.state, await aborted.opened]).toEqual([TaskState.Canceled, 'ada']);
  });
});
