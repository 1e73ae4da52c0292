import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState, type StreamResponse } from 'nest-a2a';
import { randomUUID } from 'node:crypto';
import type { TestApp } from '../../support/app.js';
import { EventStream, LOOPBACK, message, outputOf, RecordingWebhook, type RpcCaller } from '../../support/index.js';
import { ADAPTERS, holdOf, startAgents } from './fixtures.js';
import { folded, idIn, officialClient } from './ways/index.js';

describe.each(ADAPTERS)("on %s, outside the host's prefix", (adapter) => {
  let app: TestApp;
  let alice: RpcCaller;
  beforeAll(async () => {
    app = await startAgents({
      adapter,
      configure: (host) => host.setGlobalPrefix('api', { exclude: ['a2a'] }),
      options: { limits: { bodyBytes: 2000 }, push: { allowHosts: [LOOPBACK] } },
    });
    alice = app.rpc.as('alice');
  });
  afterAll(() => app.close());

  const request = (method: string, path: string, headers: object = {}, body?: string) =>
    fetch(`${app.rpc.url}/${path}`, { method, body, headers: { authorization: 'Bearer alice', ...headers } });
  const JSON_TYPE = { 'content-type': 'application/json' };

  async function hold() {
    const name = randomUUID();
    return { id: (await alice.start(name, { skill: 'hold' })).id, release: () => holdOf(name).open() };
  }

  describe('REST', () => {
    it.each([
      ['broken JSON', 'POST', 'message:send', JSON_TYPE, '{', 400, 'INVALID_JSON'],
      ['a list', 'POST', 'message:send', JSON_TYPE, '[]', 400, 'INVALID_REQUEST'],
      ['no message', 'POST', 'message:stream', JSON_TYPE, '{}', 400, 'INVALID_PARAMS'],
      ['a body that is too large', 'POST', 'message:send', JSON_TYPE, ' '.repeat(2001), 413, 'REQUEST_TOO_LARGE'],
      ['plain text', 'POST', 'message:send', {}, '{}', 415, 'CONTENT_TYPE_NOT_SUPPORTED'],
      [
        "a page's bare cancel",
        'POST',
        'tasks/x:cancel',
        { origin: 'null' },
        undefined,
        415,
        'CONTENT_TYPE_NOT_SUPPORTED',
      ],
      ['an unknown verb', 'POST', 'tasks/x:pause', {}, undefined, 404, 'METHOD_NOT_FOUND'],
      ['an unknown task', 'GET', 'tasks/x', {}, undefined, 404, 'TASK_NOT_FOUND'],
      ['a bad number', 'GET', 'tasks?pageSize=many', {}, undefined, 400, 'INVALID_PARAMS'],
      ['another version', 'GET', 'tasks', { 'a2a-version': '0.3' }, undefined, 400, 'VERSION_NOT_SUPPORTED'],
      ['a wrong token', 'GET', 'tasks', { authorization: 'Bearer x' }, undefined, 401, 'UNAUTHENTICATED'],
    ])('reports %s as a status', async (_case, method, path, headers, body, code, reason) => {
      const response = await request(method, path, headers, body);
      const { error } = (await response.json()) as any;
      expect([response.status, error.code, error.details[0].reason]).toEqual([code, code, reason]);
    });

    it('lists by query parameters, in the type that the caller reads', async () => {
      const contextId = randomUUID();
      await alice.send('listed', { contextId });
      const response = await request(
        'GET',
        `tasks?contextId=${contextId}&includeArtifacts=true&historyLength=0&pageToken=`,
      );
      expect(response.headers.get('content-type')).toBe('application/a2a+json');
      const { tasks } = (await response.json()) as any;
      expect([tasks.map(outputOf), tasks[0].history]).toEqual([['listed'], undefined]);
      expect((await request('GET', 'tasks', { accept: 'application/json' })).headers.get('content-type')).toBe(
        'application/json',
      );
    });

    it.each(['GET', 'POST'])('subscribes by %s, and resumes after an event', async (method) => {
      const { id, release } = await hold();
      const stream = new EventStream<StreamResponse>(await request(method, `tasks/${id}:subscribe`));
      const { id: lastEventId } = (await stream.next())!;
      release();
      const events = await stream.all();
      const resumed = new EventStream(await request(method, `tasks/${id}:subscribe`, { 'last-event-id': lastEventId }));
      expect(events.at(-1)!.statusUpdate!.status.state).toBe(TaskState.Completed);
      expect((await resumed.all()).slice(1)).toEqual(events.slice(1));
    });

    it.each(['a/b:c é', 'a/b:c é'.padEnd(256, 'x')])('reads a task whose id its 0.1 caller chose (%#)', async (id) => {
      await alice
        .with({ 'a2a-version': '0.1' })
        .call('tasks/send', { id, message: { role: 'user', parts: [{ text: 'a' }] } });
      expect(await (await request('GET', `tasks/${encodeURIComponent(id)}`)).json()).toMatchObject({ id });
      expect((await request('GET', `tasks/${encodeURIComponent(id)}/pushNotificationConfigs`)).status).toBe(200);
      const { error } = (await (await request('POST', `tasks/${encodeURIComponent(id)}:cancel`)).json()) as any;
      expect(error.details[0]).toMatchObject({ reason: 'TASK_NOT_CANCELABLE', metadata: { taskId: id } });
    });

    it.each(['HTTP+JSON', 'GRPC'] as const)('lists and deletes push configs by %s', async (binding) => {
      const [client, webhook] = [await officialClient(app.rpc.url, binding), await RecordingWebhook.start()];
      const options = { serviceParameters: { authorization: 'Bearer alice' } };
      const { id: taskId } = await alice.send('a', { skill: 'ask' });
      const listed = async () =>
        (await client.listTaskPushNotificationConfig({ taskId, tenant: '', pageSize: 0, pageToken: '' }, options))
          .configs;
      try {
        const { id } = await alice.call<any>('CreateTaskPushNotificationConfig', { taskId, url: webhook.url });
        expect(await listed()).toMatchObject([{ id, url: webhook.url }]);
        await client.deleteTaskPushNotificationConfig({ taskId, id, tenant: '' }, options);
        expect(await listed()).toEqual([]);
        const again = await request('DELETE', `tasks/${taskId}/pushNotificationConfigs/${id}`, JSON_TYPE);
        expect([again.status, await again.json()]).toEqual([200, {}]);
      } finally {
        await webhook.close();
      }
    });
  });

  describe('the events feed', () => {
    it('follows several tasks through their questions, and ends with the last', async () => {
      const [running, asking, ended] = [
        await hold(),
        await alice.send('a', { skill: 'ask' }),
        await alice.send('done'),
      ];
      const path = `events?task_ids=${running.id},${asking.id}&task_ids=${ended.id}&task_ids=${ended.id}`;
      const feed = new EventStream<StreamResponse>(await request('GET', path, { 'a2a-version': '1.0' }));
      running.release();
      await alice.send('b', { taskId: asking.id });
      const events = await feed.all();
      const outputs = [running, asking, ended].map(async ({ id }) =>
        outputOf(await folded([], ...events.filter((event) => idIn(event) === id))),
      );
      expect(await Promise.all(outputs)).toEqual(['before after', 'ab', 'done']);
      expect(events.filter(({ task }) => task)).toHaveLength(3);
    });

    it('sends notifications of 0.1 events to a caller who names no version', async () => {
      const { id } = await alice.send('done');
      const notification = (params: object) => ({ jsonrpc: '2.0', method: 'tasks/event', params: { id, ...params } });
      expect(await new EventStream(await request('GET', `events?task_ids=${id}`)).all()).toMatchObject([
        notification({ type: 'artifact', artifact: { index: 0, parts: [{ type: 'text', text: 'done' }] } }),
        notification({ type: 'status', status: { state: 'completed' }, final: true }),
      ]);
    });

    it("refuses no ids, an unknown one, and another agent's", async () => {
      const { id } = await alice.send('done');
      const paths = ['events', `events?task_ids=${id},unknown`, `shouter/events?task_ids=${id}`];
      expect(await Promise.all(paths.map(async (path) => (await request('GET', path)).status))).toEqual([
        400, 404, 404,
      ]);
    });
  });

  it('refuses JSON-RPC in another content type with 415', async () => {
    const response = await alice.with({ 'content-type': 'text/plain' }).request('SendMessage', message('hi'));
    expect([response.status, ((await response.json()) as any).error.code]).toEqual([415, -32005]);
  });
});
