import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { randomUUID } from 'node:crypto';
import { overTheWire, SEEDED, slotsOf } from '../../../libs/protocol/test/arbitraries.js';
import type { TestApp } from '../../support/app.js';
import { LOOPBACK, RecordingWebhook, RpcCaller } from '../../support/index.js';
import { startAgents } from './fixtures.js';

/** None is a URL, so a spoiled webhook leads nowhere. */
const JUNK = [
  [undefined, null, true, 0, -1, 1.5, 2 ** 31 - 1, 2 ** 53, 1e308],
  ['', ' ', '0', '\u0000', '\ud800', 'a\r\nb', "'\\%", 'é😀', '__proto__', 'x'.repeat(256), 'x'.repeat(9000)],
  [[], [null], [[]], ['\u0000'], {}, { toString: 1 }, { '\u0000': '\ud800' }, JSON.parse('{"__proto__":1}')],
].flat();

type Requests = Record<string, object>;

describe('spoiled requests', () => {
  let app: TestApp;
  let webhook: RecordingWebhook;
  let alice: RpcCaller;
  let id: string;
  beforeAll(async () => {
    [app, webhook] = await Promise.all([
      startAgents({ options: { push: { allowHosts: [LOOPBACK] } } }),
      RecordingWebhook.start(({ path }, response) =>
        response.end(new URL(path, app.url).searchParams.get('validationToken')),
      ),
    ]);
    alice = app.rpc.as('alice');
    ({ id } = await alice.send('done'));
  });
  afterAll(async () => {
    await app.close();
    await webhook.close();
  });

  const metadata = { skillId: 'echo', note: 'n' };
  const hook = () => ({
    id: 'h',
    url: webhook.url,
    token: 't',
    authentication: { scheme: 'Basic', schemes: ['Basic'], credentials: 'c' },
  });
  const sending = (role: string, parts: object[], configuration: object) => ({
    metadata,
    message: { role, parts, metadata, messageId: randomUUID(), contextId: 'c', referenceTaskIds: [id] },
    configuration: { historyLength: 1, acceptedOutputModes: ['text/plain'], ...configuration },
  });
  const oldParts = (tag: string) => [
    { [tag]: 'text', text: 'a', metadata },
    { [tag]: 'data', data: { a: 1 } },
    { [tag]: 'file', file: { bytes: 'QQ==', name: 'a', mimeType: 'a/b' } },
  ];
  const oldTaskRequests = () => ({
    'tasks/get': { id, historyLength: 1 },
    'tasks/cancel': { id },
    'tasks/resubscribe': { id },
  });

  function current(): Requests {
    const parts = [{ text: 'a', metadata }, { data: { a: 1 } }, { raw: 'QQ==', filename: 'a', mediaType: 'a/b' }];
    const send = sending('ROLE_USER', parts, { returnImmediately: false, taskPushNotificationConfig: hook() });
    const page = { pageSize: 1, pageToken: '' };
    return {
      SendMessage: send,
      SendStreamingMessage: send,
      GetTask: { id, historyLength: 1, tenant: '' },
      ListTasks: {
        ...page,
        contextId: 'c',
        status: 'TASK_STATE_COMPLETED',
        statusTimestampAfter: '2020-01-31T09:30:00Z',
        historyLength: 1,
      },
      CancelTask: { id },
      SubscribeToTask: { id },
      CreateTaskPushNotificationConfig: { ...hook(), taskId: id },
      GetTaskPushNotificationConfig: { taskId: id, id: 'h' },
      ListTaskPushNotificationConfigs: { ...page, taskId: id },
      DeleteTaskPushNotificationConfig: { taskId: id, id: 'h' },
    };
  }

  function legacy(): Requests {
    const send = sending('user', oldParts('kind'), { blocking: true, pushNotificationConfig: hook() });
    return {
      ...oldTaskRequests(),
      'message/send': send,
      'message/stream': send,
      'tasks/pushNotificationConfig/set': { taskId: id, pushNotificationConfig: hook() },
      'tasks/pushNotificationConfig/get': { id, pushNotificationConfigId: 'h' },
      'tasks/pushNotificationConfig/list': { id },
      'tasks/pushNotificationConfig/delete': { id, pushNotificationConfigId: 'h' },
    };
  }

  function original(): Requests {
    const message = { role: 'user', parts: oldParts('type'), metadata };
    const send = { id: randomUUID(), sessionId: 's', message, metadata, historyLength: 1 };
    return {
      ...oldTaskRequests(),
      'tasks/send': send,
      'tasks/sendSubscribe': send,
      'tasks/pushNotification/set': { id, pushNotificationConfig: hook() },
      'tasks/pushNotification/get': { id },
    };
  }

  const overRpc = (version: string) => (method: string, params: unknown) =>
    alice.with({ 'a2a-version': version }).request(method, params);

  function overRest(method: string, params: any): Promise<Response> {
    const textOf = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value ?? null));
    const escaped = (value: unknown) => encodeURIComponent(Buffer.from(textOf(value)).toString().slice(0, 300));
    const task = `tasks/${escaped(params?.id)}`;
    const configs = `tasks/${escaped(params?.taskId)}/pushNotificationConfigs`;
    const [verb, path] = {
      SendMessage: ['POST', 'message:send'],
      SendStreamingMessage: ['POST', 'message:stream'],
      GetTask: ['GET', task],
      ListTasks: ['GET', 'tasks'],
      CancelTask: ['POST', `${task}:cancel`],
      SubscribeToTask: ['GET', `${task}:subscribe`],
      CreateTaskPushNotificationConfig: ['POST', configs],
      GetTaskPushNotificationConfig: ['GET', `${configs}/${escaped(params?.id)}`],
      ListTaskPushNotificationConfigs: ['GET', configs],
      DeleteTaskPushNotificationConfig: ['DELETE', `${configs}/${escaped(params?.id)}`],
    }[method]!;
    const url = `${app.rpc.url}/${path}`;
    if (verb === 'POST') return new RpcCaller(url).as('alice').post(JSON.stringify(params ?? null));
    const fields = Object.entries(typeof params === 'object' ? (params ?? {}) : {});
    const query = fields.map(([name, value]) => `${escaped(name)}=${escaped(value)}`).join('&');
    return fetch(`${url}?${query}`, { method: verb, headers: { authorization: 'Bearer alice' } });
  }

  it.each([
    ['JSON-RPC 1.0', current, overRpc('1.0')],
    ['JSON-RPC 0.3', legacy, overRpc('0.3')],
    ['JSON-RPC 0.1', original, overRpc('0.1')],
    ['REST', current, overRest],
  ])(
    'give no internal error over %s',
    async (_name, requests, send) => {
      const cases = fc.tuple(
        fc.noBias(fc.constantFrom(...Object.keys(requests()))),
        fc.noBias(fc.array(fc.tuple(fc.nat(), fc.constantFrom(...JUNK)), { minLength: 1, maxLength: 2 })),
      );
      const outcomes = new Set<string>();
      for (const [method, edits] of fc.sample(cases, { ...SEEDED, numRuns: 300 })) {
        const request = overTheWire({ params: requests()[method] });
        const slots = slotsOf(request);
        for (const [index, value] of edits) {
          const [holder, key] = slots[index % slots.length];
          holder[key] = value;
        }
        const response = await send(method, request.params);
        const reply = await response.text();
        const isInternal = response.status >= 500 || /Internal error|"state":"(TASK_STATE_FAILED|failed)"/.test(reply);
        expect(isInternal && `${method} ${JSON.stringify(request.params)} gave ${reply}`).toBe(false);
        outcomes.add(reply.includes('"error":') ? 'refused' : 'served');
      }
      expect(outcomes).toEqual(new Set(['refused', 'served']));
    },
    60_000,
  );
});
