import type { ListPushConfigsResponse, ListTasksResponse, PushConfig } from '@a2a/protocol';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { A2aService, TaskState } from 'nest-a2a';
import { randomUUID } from 'node:crypto';
import { startApp, type TestApp } from '../../support/app.js';
import { message, outputOf, type RpcCaller } from '../../support/index.js';
import { answering, eventsAt, notifying, Receivers, signatureOf, toldOf, verified } from './receiver.js';
import { SKILLS } from './skills.js';

describe('push configs', () => {
  const receivers = new Receivers();
  let agent: TestApp;
  let alice: RpcCaller;

  const create = (config: PushConfig) => alice.call<PushConfig>('CreateTaskPushNotificationConfig', config);
  const list = (taskId: string, page = {}) =>
    alice.call<ListPushConfigsResponse>('ListTaskPushNotificationConfigs', { taskId, ...page });
  const waitingTask = async () => (await alice.send('hi', { skill: 'ask' })).id;

  beforeAll(async () => {
    agent = await startApp({
      providers: SKILLS,
      options: {
        auth: { bearer: { alice: 'token-of-alice', bob: 'token-of-bob' } },
        push: { allowHosts: ['127.0.0.1'], configsPerTask: 3 },
      },
    });
    alice = agent.rpc.as('token-of-alice');
  });
  afterAll(async () => {
    await agent.close();
    await receivers.close();
  });

  it('are created, read, paged and deleted, and never give their credentials back', async () => {
    const [taskId, { url }] = [await waitingTask(), await receivers.start()];
    const config = { taskId, url, token: 'mark', authentication: { scheme: 'Basic', credentials: 'c2VjcmV0' } };
    const first = await create(config);
    const second = await create({ taskId, url, id: 'second' });
    expect(first).toEqual({ ...config, id: expect.any(String) });
    expect(await alice.call('GetTaskPushNotificationConfig', { taskId, id: first.id })).toEqual({
      ...first,
      authentication: { scheme: 'Basic' },
    });

    const page = await list(taskId, { pageSize: 1 });
    expect(page.configs.map(({ id }) => id)).toEqual([first.id]);
    expect(await list(taskId, { pageToken: page.nextPageToken })).toEqual({ configs: [second], nextPageToken: '' });

    for (let i = 0; i < 2; i++) await alice.call('DeleteTaskPushNotificationConfig', { taskId, id: first.id });
    expect((await list(taskId)).configs).toEqual([second]);
    expect((await alice.refusal('GetTaskPushNotificationConfig', { taskId, id: first.id })).code).toBe(-32001);
  });

  it.each(['Create', 'Get', 'List', 'Delete'])('do not exist for another caller: %s', async (verb) => {
    const config = await create({ taskId: await waitingTask(), url: (await receivers.start()).url });
    const method = `${verb}TaskPushNotificationConfig${verb === 'List' ? 's' : ''}`;
    expect((await agent.rpc.as('token-of-bob').refusal(method, config)).code).toBe(-32001);
  });

  it('tell each receiver of a task, and not one that was deleted or replaced', async () => {
    const taskId = await waitingTask();
    const [kept, deleted, replaced, replacing] = await Promise.all([1, 2, 3, 4].map(() => receivers.start()));
    for (const [id, { url }] of Object.entries({ kept, deleted, replaced })) await create({ taskId, id, url });
    for (const webhook of [deleted, replaced]) await toldOf(webhook, TaskState.InputRequired);
    await alice.call('DeleteTaskPushNotificationConfig', { taskId, id: 'deleted' });
    await create({ taskId, id: 'replaced', url: replacing.url });

    await alice.send('done', { taskId });
    for (const webhook of [kept, replacing]) expect(outputOf(await toldOf(webhook, TaskState.Completed))).toBe('done');
    expect([deleted, replaced].map(({ deliveries }) => deliveries.length)).toEqual([1, 1]);
  });

  it('tell the final state of a task that had already ended', async () => {
    const [task, webhook] = [await alice.send('hello'), await receivers.start()];
    await create({ taskId: task.id, url: webhook.url });
    await toldOf(webhook, TaskState.Completed);
    expect(eventsAt(webhook)).toEqual([{ task }]);
  });

  it('are registered once by a repeated message, and by each turn of a task', async () => {
    const webhook = await receivers.start();
    const fields = { skill: 'ask', messageId: randomUUID(), ...notifying(webhook) };
    const [{ id: taskId }] = await Promise.all([alice.send('hi', fields), alice.send('hi', fields)]);
    await alice.send('done', { taskId, ...notifying(webhook) });
    await toldOf(webhook, TaskState.Completed);
    expect((await list(taskId)).configs).toHaveLength(1);
    expect(eventsAt(webhook)).toHaveLength(webhook.deliveries.length);
  });

  it('are limited per task, before an answer that carries one more is taken', async () => {
    const [taskId, webhook] = [await waitingTask(), await receivers.start()];
    const burst = await Promise.allSettled([...'abcdef'].map((id) => create({ taskId, id, url: webhook.url })));
    expect(burst.filter(({ status }) => status === 'fulfilled')).toHaveLength(3);
    const refusal = await alice.refusal('SendMessage', message('done', { taskId, ...notifying(webhook) }));
    expect(refusal).toMatchObject({ code: -32602, message: expect.stringContaining('limit of 3') });
    expect((await alice.get(taskId)).status.state).toBe(TaskState.InputRequired);
  });

  it.each([
    [(url: string) => ({ url: url.replace('127.0.0.1', 'localhost') }), 'localhost is not a public address'],
    [(url: string) => ({ url: url.replace('http', 'ftp') }), 'must be an http or https URL'],
    [(url: string) => ({ url: url.replace('//', '//me:secret@') }), 'must not hold credentials'],
    [(url: string) => ({ url: url + 'x'.repeat(3000) }), 'limit of 2048'],
    [(url: string) => ({ url, token: 'two\nlines' }), 'token: is sent as an HTTP header'],
    [(url: string) => ({ url, authentication: { scheme: 'Bearer', credentials: 'é' } }), 'credentials: is sent as'],
    [(url: string) => ({ url, authentication: { scheme: 'two words' } }), 'authentication.scheme'],
  ])('are refused with the reason, and leave no task (%#)', async (configAt, reason) => {
    const [config, contextId] = [configAt((await receivers.start()).url), randomUUID()];
    const refused = { code: -32602, message: expect.stringContaining(reason) };
    expect(
      await alice.refusal('SendMessage', message('hi', { contextId, ...notifying(config, config) })),
    ).toMatchObject(refused);
    expect((await alice.call<ListTasksResponse>('ListTasks', { contextId })).tasks).toEqual([]);
    const taskId = await waitingTask();
    expect(await alice.refusal('CreateTaskPushNotificationConfig', { taskId, ...config })).toMatchObject(refused);
  });

  it("go with their caller's data", async () => {
    const { id: taskId } = await agent.rpc.as('token-of-bob').send('hi', notifying(await receivers.start()));
    const a2a = agent.app.get(A2aService);
    expect(await a2a.listDeliveries({ taskId })).toHaveLength(1);
    await a2a.deleteCallerData('bob');
    expect(await a2a.listDeliveries({ taskId })).toEqual([]);
  });

  it('made in 0.3 are sent the whole Task in 0.3', async () => {
    const [taskId, webhook, old] = [await waitingTask(), await receivers.start(), alice.with({ 'a2a-version': '0.3' })];
    const config = { taskId, pushNotificationConfig: { id: 'only', url: webhook.url } };
    expect(await old.call('tasks/pushNotificationConfig/set', config)).toEqual(config);
    expect(await old.call('tasks/pushNotificationConfig/get', { id: taskId })).toEqual(config);
    expect(await old.call('tasks/pushNotificationConfig/list', { id: taskId })).toEqual([config]);
    await alice.send('done', { taskId });
    await toldOf(webhook, TaskState.Completed);
    expect(webhook.bodies().at(-1)).toEqual(await old.call('tasks/get', { id: taskId }));
    expect(webhook.deliveries[0].headers['content-type']).toBe('application/json');
    await old.call('tasks/pushNotificationConfig/delete', { id: taskId, pushNotificationConfigId: 'only' });
    expect((await list(taskId)).configs).toEqual([]);
  });

  describe('made in 0.1', () => {
    const sendOf = (url: string) => ({
      id: randomUUID(),
      message: { role: 'user', parts: [{ type: 'text', text: 'hello' }] },
      pushNotification: { url },
    });
    const oldest = () => alice.with({ 'a2a-version': undefined });

    it('are challenged, and then sent the whole Task under RS256 with no audience', async () => {
      const webhook = await receivers.start(({ path }, response) => response.end(path.split('validationToken=')[1]));
      const params = sendOf(`${webhook.url}hook?tenant=a%20b`);
      const task = await oldest().call('tasks/send', params);
      const delivery = await webhook.received(({ body }) => body.includes('completed'));
      expect(webhook.deliveries[0]).toMatchObject({ method: 'GET', path: expect.stringMatching(/=a%20b&validationT/) });
      expect(JSON.parse(delivery.body)).toEqual(task);
      expect(delivery.headers.authorization).toBe(`Bearer ${signatureOf(delivery)}`);
      const { payload, protectedHeader } = await verified(delivery, agent.url);
      expect([protectedHeader.alg, payload.aud, payload.task_id]).toEqual(['RS256', undefined, params.id]);
    });

    it('are refused if the token does not come back', async () => {
      const refusal = await oldest().refusal('tasks/send', sendOf((await receivers.start(answering(200))).url));
      expect(refusal).toMatchObject({ code: -32602, message: expect.stringContaining('validationToken') });
    });
  });
});
