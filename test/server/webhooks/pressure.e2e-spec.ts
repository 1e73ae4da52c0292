import { describe, expect, it } from 'vitest';
import { A2aService, TaskState } from 'nest-a2a';
import { MemoryBudget } from '../../../libs/server/src/storage/memory/memory-budget.js';
import { withReplicas, type Replicas } from '../../support/fleet/backends.js';
import { gate, hasPostgres, outputOf, RecordingWebhook, skipUnless, until } from '../../support/index.js';
import { answering, notifying, toldOf } from './receiver.js';
import { SKILLS } from './skills.js';

const MiB = 2 ** 20;
const push = { allowHosts: ['127.0.0.1'], timeoutMs: 60_000 };
const auth = { bearer: { alice: 'token-of-alice', bob: 'token-of-bob' } };
const at = ({ url }: RecordingWebhook, path: string) => notifying({ url: url + path });

function scenario(name: string, test: (replicas: Replicas, webhook: RecordingWebhook) => Promise<void>): void {
  it(name, async () => {
    const webhook = await RecordingWebhook.start();
    await withReplicas('postgres', (replicas) => test(replicas, webhook)).finally(() => webhook.close());
  });
}

skipUnless(hasPostgres, describe)('deliveries', () => {
  scenario("wait for memory under their task's owner, and leave another caller room", async ({ start }, webhook) => {
    const released = gate();
    webhook.respond = ({ path }, response) =>
      path === '/bob' ? response.end() : released.opened.then(() => response.end());
    const api = await start({ providers: SKILLS, options: { push, auth, role: 'api' } });
    const alice = api.rpc.as('token-of-alice');
    const { id: taskId } = await alice.send('x'.repeat(MiB), { skill: 'ask' });
    for (let n = 0; n < 10; n++) await alice.call('CreateTaskPushNotificationConfig', { taskId, url: webhook.url + n });
    const limits = { memoryBytes: 8 * MiB };
    const worker = await start({ providers: SKILLS, options: { push, auth, limits, role: 'worker' } });
    const budget = worker.app.get(MemoryBudget);
    await until(() => webhook.deliveries.length >= 3);
    await api.rpc.as('token-of-bob').send('hi', at(webhook, 'bob'));
    await webhook.received(({ path }) => path === '/bob');
    expect(webhook.deliveries.length).toBeLessThan(9);
    expect(budget.used).toBeGreaterThan(3 * MiB);

    released.open();
    await until(() => new Set(webhook.deliveries.map(({ path }) => path)).size === 11);
    await until(() => budget.used === 0);
  });

  scenario("of one caller that hang leave another's to the same origin their slots", async ({ start }, webhook) => {
    webhook.respond = ({ path }, response) => path === '/bob' && response.end();
    const { rpc } = await start({ providers: SKILLS, options: { push: { ...push, concurrencyPerOrigin: 1 }, auth } });
    for (const text of 'abc') await rpc.as('token-of-alice').send(text, at(webhook, 'alice'));
    await rpc.as('token-of-bob').send('hi', at(webhook, 'bob'));
    await webhook.received(({ path, body }) => path === '/bob' && body.includes(TaskState.Completed));
    expect(webhook.deliveries.filter(({ path }) => path === '/alice')).toHaveLength(1);
  });

  scenario('leave a long backlog unclaimed and unwritten', async ({ start, database }, webhook) => {
    webhook.respond = ({ path }, response) => path === '/bob' && response.end();
    const { rpc } = await start({ providers: SKILLS, options: { push, auth } });
    const backlog = (count: number) =>
      database.query(`
        INSERT INTO a2a.webhook (key, task_key, id, dialect, url, issuer)
        SELECT gen_random_uuid(), (SELECT key FROM a2a.task LIMIT 1), gen_random_uuid(), '1.0', '${webhook.url}', ''
        FROM generate_series(1, ${count})`);
    const claims = async () =>
      (await database.query('SELECT sum(epoch - 1)::int FROM a2a.webhook WHERE url = $1', [webhook.url]))[0].sum;
    await rpc.as('token-of-alice').send('hi');
    await backlog(2100);
    await until(async () => (await claims()) === 2100);
    await backlog(100);
    // Only a sweep finds this one, and that sweep has seen the others.
    const { id } = await rpc.as('token-of-bob').send('hi');
    await database.query(
      "INSERT INTO a2a.webhook (key, task_key, id, dialect, url, issuer) VALUES (gen_random_uuid(), $1, '', '1.0', $2, '')",
      [id, `${webhook.url}bob`],
    );
    await webhook.received(({ path }) => path === '/bob');
    expect(await claims()).toBe(2100);
  });

  scenario('that fail send a large Task again without storing it', async ({ start, database }, webhook) => {
    webhook.respond = answering(503, { 'retry-after': '600' });
    const { rpc, app } = await start({ providers: SKILLS, options: { push } });
    const { id: taskId } = await rpc.send('x'.repeat(MiB));
    await rpc.call('CreateTaskPushNotificationConfig', { taskId, url: webhook.url });
    const { id } = await until(async () => (await app.get(A2aService).listDeliveries({ state: 'retrying' }))[0]);
    expect(await database.query('SELECT unsent FROM a2a.webhook')).toEqual([{ unsent: null }]);
    webhook.respond = answering(200);
    await app.get(A2aService).retryDelivery(id);
    await until(() => webhook.deliveries.length === 2);
    expect(webhook.bodies<{ task: never }>().map(({ task }) => outputOf(task).length)).toEqual([MiB, MiB]);
    expect((await toldOf(webhook, TaskState.Completed)).id).toBe(taskId);
  });
});
