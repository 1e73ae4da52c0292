import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { A2aService, TaskState } from 'nest-a2a';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { MemoryBudget } from '../../../libs/server/src/storage/memory/memory-budget.js';
import { skill, startApp, type TestApp } from '../../support/app.js';
import {
  createDatabase,
  gate,
  hasPostgres,
  message,
  outputOf,
  skipUnless,
  until,
  RpcCaller,
} from '../../support/index.js';

const auth = { bearer: { alice: 'alice', bob: 'bob' } };
let release = gate();
const providers = [
  skill('echo', (text) => text.slice(0, 5), { default: true }),
  skill('wait', (_text, task) =>
    Promise.race([release.opened, new Promise((end) => task.signal.addEventListener('abort', () => end(null)))]),
  ),
  skill('deaf', () => release.opened),
  skill('ask', (_text, task) => task.answer?.text ?? task.inputRequired('And?')),
];

async function refusalOf(caller: RpcCaller, text = 'hi') {
  const response = await caller.request('SendMessage', message(text));
  return [response.status, response.headers.get('retry-after'), await response.text()];
}

describe('a caller who has its share', () => {
  let agent: TestApp;
  let [alice, bob]: RpcCaller[] = [];
  beforeAll(async () => {
    agent = await startApp({ providers, options: { auth, limits: { runningTasks: 20, memoryBytes: 2 ** 20 } } });
    [alice, bob] = [agent.rpc.as('alice'), agent.rpc.as('bob')];
  });
  afterEach(async () => {
    release.open();
    release = gate();
    await until(() => agent.app.get(MemoryBudget).used === 0);
  });
  afterAll(() => agent.close());

  it.each([
    ['places', 'go', 18, 'limit of 20 tasks'],
    ['memory', 'x'.repeat(15_000), 8, 'short of memory'],
  ])('of the %s is refused new tasks, and nothing else', async (_what, text, count, cause) => {
    const question = await alice.send('go', { skill: 'ask' });
    const running = [];
    while (running.length < count) running.push(await alice.start(text, { skill: 'wait' }));
    expect(await refusalOf(alice, text)).toEqual([503, '1', expect.stringContaining(cause)]);
    expect(outputOf(await bob.send(text))).toBe(text.slice(0, 5));
    expect(outputOf(await alice.send('yes', { taskId: question.id }))).toBe('yes');
    expect((await alice.get(question.id)).status.state).toBe(TaskState.Completed);

    const waited = agent.app.get(A2aService).as('alice').send('later');
    for (const { id } of running.slice(0, 2)) await alice.call('CancelTask', { id });
    expect(outputOf(await waited)).toBe('later');
  });

  it('gets no place back from a skill that ignores its signal, until that returns', async () => {
    const running = [];
    while (running.length < 18) running.push(await alice.start('go', { skill: 'deaf' }));
    for (const { id } of running) await alice.cancel(id);
    expect((await refusalOf(alice))[0]).toBe(503);
    release.open();
    expect(outputOf(await until(() => alice.send('hi')))).toBe('hi');
  });
});

skipUnless(hasPostgres, describe)('a process that has long been behind', () => {
  it("sheds the new tasks of the caller who fills it, and takes answers, others' tasks and the app's own", async () => {
    const storage = await createDatabase();
    const agent = await startApp({ providers, storage, options: { auth, limits: { overloadMs: 50 } } });
    const [alice, bob, lock] = [agent.rpc.as('alice'), agent.rpc.as('bob'), new pg.Client(storage.url)];
    try {
      const question = await alice.send('go', { skill: 'ask' });
      await lock.connect();
      await lock.query('BEGIN; LOCK a2a.task IN EXCLUSIVE MODE');
      const sends: Promise<unknown[]>[] = [];
      let refusal: unknown[] | undefined;
      await until(async () => {
        for (let i = 0; i < 20; i++)
          sends.push(refusalOf(alice).then((reply) => (reply[0] === 503 ? (refusal = reply) : reply)));
        await sleep(20);
        return refusal;
      });
      const own = agent.app.get(A2aService).as('alice').send('own');
      const others = [bob.send('bob'), alice.send('yes', { taskId: question.id })];
      expect((await alice.get(question.id)).id).toBe(question.id);
      const rest = await new RpcCaller(`${alice.url}/message:send`).as('alice').post(JSON.stringify(message('hi')));
      expect([rest.status, await rest.json()]).toMatchObject([503, { error: { status: 'UNAVAILABLE' } }]);
      expect((await refusalOf(alice.with({ origin: 'http://page.test' })))[0]).toBe(503);
      expect((await refusalOf(alice.as('nobody')))[0]).toBe(401);
      await lock.query('ROLLBACK');
      expect(refusal).toEqual([503, '1', expect.stringContaining('overloaded')]);
      expect((await Promise.all([own, ...others])).map(outputOf)).toEqual(['own', 'bob', 'yes']);
      expect((await Promise.all(sends)).filter(([status]) => status === 200).length).toBeGreaterThanOrEqual(32);
    } finally {
      await lock.end();
      await agent.close();
      await storage.remove();
    }
  });
});
