import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { A2aService, TaskState, type WebhookDelivery } from 'nest-a2a';
import { hash } from 'node:crypto';
import { logs, startApp, type AppSetup, type TestApp } from '../../support/app.js';
import { gate, outputOf, until, type RecordingWebhook } from '../../support/index.js';
import { answering, eventsAt, idOf, notifying, Receivers, signatureOf, toldOf, verified } from './receiver.js';
import { counted, SKILLS } from './skills.js';

const receivers = new Receivers();
let agent: TestApp;
let a2a: A2aService;

function serve(options: AppSetup['options']) {
  beforeAll(async () => {
    agent = await startApp({ providers: SKILLS, options });
    a2a = agent.app.get(A2aService);
  });
  afterAll(async () => {
    await receivers.close();
    await agent.close();
  });
}

const deliveryOf = (taskId: string, state: WebhookDelivery['state']) =>
  until(async () => (await a2a.listDeliveries({ taskId, state })).at(0));

/** A `count` task whose question has been delivered. */
async function askedTask(webhook: RecordingWebhook) {
  const { id } = await agent.rpc.send('hi', { skill: 'count', ...notifying(webhook) });
  await deliveryOf(id, 'delivered');
  return id;
}

describe('notifications', () => {
  serve({
    push: { allowHosts: ['127.0.0.1'], firstRetryMs: 10, concurrencyPerOrigin: 2, timeoutMs: 60_000 },
  });

  it('are signed for their receiver, body and task, by the URL that the card gives', async () => {
    const webhook = await receivers.start();
    const { id } = await agent.rpc.send('héllo 🌍', notifying(webhook, { token: 'mark' }));
    const delivery = await webhook.received(({ body }) => body.includes('COMPLETED'));
    const { payload, protectedHeader } = await verified(delivery, `${agent.url}/a2a`);
    expect(protectedHeader.alg).toBe('ES256');
    expect(payload).toEqual({
      iss: 'urn:nest-a2a:agent:default',
      aud: webhook.url,
      iat: expect.any(Number),
      exp: payload.iat! + 300,
      jti: expect.any(String),
      task_id: id,
      request_body_sha256: hash('sha256', delivery.body),
    });
    expect(delivery.headers).toMatchObject({
      'content-type': 'application/a2a+json',
      authorization: `Bearer ${signatureOf(delivery)}`,
      'a2a-notification-token': 'mark',
      'x-a2a-notification-token': 'mark',
    });
  });

  it('merge the chunks that have piled up into bodies of moderate size', async () => {
    const webhook = await receivers.start();
    const taskId = await askedTask(webhook);
    const ended = gate();
    webhook.respond = (_delivery, response) => ended.opened.then(() => response.end());
    await agent.rpc.send('30000', { taskId });
    ended.open();
    expect(outputOf(await toldOf(webhook, TaskState.Completed))).toBe(counted(30_000));
    expect(webhook.deliveries.length).toBeLessThan(30);
    expect(Math.max(...webhook.deliveries.map(({ body }) => body.length))).toBeLessThan(100_000);
  });

  it('are retried in order, with the same body under the same id', async () => {
    const webhook = await receivers.start();
    const taskId = await askedTask(webhook);
    const before = webhook.deliveries.length;
    let attempts = 0;
    webhook.respond = (_delivery, response) => {
      if (++attempts % 3 === 1) response.destroy();
      else response.writeHead(attempts % 3 === 0 ? 204 : 500).end();
    };
    await agent.rpc.send('50', { taskId });
    await deliveryOf(taskId, 'delivered');
    const sent = webhook.deliveries.slice(before).map((delivery) => [idOf(delivery), delivery.body]);
    expect(sent).toEqual(sent.filter((_, index) => index % 3 === 0).flatMap((first) => [first, first, first]));
    expect(outputOf(await toldOf(webhook, TaskState.Completed))).toBe(counted(50));
  });

  it('wait as long as Retry-After asks, unless the operator retries', async () => {
    const webhook = await receivers.start(answering(429, { 'retry-after': '600' }));
    const { id } = await agent.rpc.send('hi', notifying(webhook));
    const delivery = await deliveryOf(id, 'retrying');
    expect(delivery).toMatchObject({ attempts: 1, error: 'HTTP 429', url: webhook.url, taskId: id });
    expect(delivery.nextAttemptAt!.getTime() - delivery.failingSince!.getTime()).toBe(600_000);
    webhook.respond = answering(200);
    expect(await a2a.retryDelivery(delivery.id)).toBe(true);
    await deliveryOf(id, 'delivered');
    expect(await a2a.retryDelivery(delivery.id)).toBe(false);
  });

  it('stop at 410, whatever the task does next', async () => {
    const [gone, other] = [await receivers.start(answering(410)), await receivers.start()];
    const { id: taskId } = await agent.rpc.send('hi', { skill: 'ask', ...notifying({ url: `${gone.url}s3cret` }) });
    expect(await deliveryOf(taskId, 'failed')).toMatchObject({ error: 'HTTP 410', nextAttemptAt: null });
    await agent.rpc.send('done', { taskId, ...notifying(other) });
    await deliveryOf(taskId, 'delivered');
    expect(gone.deliveries).toHaveLength(1);
    expect(logs.filter((line) => line.includes(taskId))).toEqual([expect.not.stringContaining('s3cret')]);
  });

  it('to a stalled receiver are capped, and delay no other', async () => {
    const released = gate();
    const stalled = await receivers.start((_delivery, response) => released.opened.then(() => response.end()));
    const tasks = await Promise.all([...'abcdef'].map((text) => agent.rpc.send(text, notifying(stalled))));
    await until(() => stalled.deliveries.length >= 2);
    const prompt = await receivers.start();
    await agent.rpc.send('hi', notifying(prompt));
    await toldOf(prompt, TaskState.Completed);
    expect(stalled.deliveries).toHaveLength(2);
    released.open();
    for (const { id } of tasks) await deliveryOf(id, 'delivered');
  });

  it('do not read an endless answer', async () => {
    const webhook = await receivers.start((_delivery, response) => {
      const pour = () => response.write(Buffer.alloc(2 ** 20));
      response.on('drain', pour);
      pour();
    });
    await deliveryOf((await agent.rpc.send('hi', notifying(webhook))).id, 'delivered');
    expect(eventsAt(webhook)).toHaveLength(webhook.deliveries.length);
  });

  it('tell of a cancel', async () => {
    const webhook = await receivers.start();
    await agent.rpc.cancel(await askedTask(webhook));
    await toldOf(webhook, TaskState.Canceled);
    expect(eventsAt(webhook).at(-1)!.statusUpdate?.status.state).toBe(TaskState.Canceled);
  });
});

describe('notifications with short patience and small payloads', () => {
  serve({
    push: {
      allowHosts: ['127.0.0.1'],
      firstRetryMs: 10,
      retryForMs: 50,
      timeoutMs: 1000,
      includeHistory: false,
      includeArtifacts: false,
    },
  });

  it('leave out history and artifacts', async () => {
    const [early, late] = [await receivers.start(), await receivers.start()];
    const taskId = await askedTask(early);
    await agent.rpc.send('5', { taskId });
    await agent.rpc.call('CreateTaskPushNotificationConfig', { taskId, url: late.url });
    for (const webhook of [early, late]) {
      await toldOf(webhook, TaskState.Completed);
      expect(JSON.stringify(webhook.bodies())).not.toMatch(/history|artifact/);
    }
  });

  it('give up on a receiver that never answers, and can be listed and retried', async () => {
    const webhook = await receivers.start(() => {});
    const { id } = await agent.rpc.send('hi', notifying(webhook));
    const failed = await deliveryOf(id, 'failed');
    expect(failed.error).toBe('No answer within 1000 ms');
    expect(await a2a.listDeliveries({ state: 'failed' })).toEqual([failed]);
    expect(await a2a.listDeliveries({ state: 'failed', before: failed.id })).toEqual([]);
    webhook.respond = answering(200);
    for (const { id } of await a2a.listDeliveries({ state: 'failed' })) await a2a.retryDelivery(id);
    await deliveryOf(id, 'delivered');
    await toldOf(webhook, TaskState.Completed);
  });

  it('try a receiver that was given up again when the task ends', async () => {
    const webhook = await receivers.start(answering(503));
    const { id: taskId } = await agent.rpc.send('hi', { skill: 'ask', ...notifying(webhook) });
    await deliveryOf(taskId, 'failed');
    webhook.respond = answering(200);
    await agent.rpc.send('done', { taskId });
    await toldOf(webhook, TaskState.Completed);
  });
});

describe('housekeeping', () => {
  serve({ push: { allowHosts: ['127.0.0.1'] }, retention: { endedMs: 1, eventsMs: 1 } });

  it('keeps a task and its events until its webhooks have them', async () => {
    const webhook = await receivers.start();
    const taskId = await askedTask(webhook);
    const isDeleted = async (id: string) => (await agent.rpc.reply('GetTask', { id })).error?.code === -32001;
    webhook.respond = answering(503, { 'retry-after': '600' });
    await agent.rpc.send('5', { taskId });
    const delivery = await deliveryOf(taskId, 'retrying');
    for (const text of ['one round', 'and the whole of another']) {
      const { id } = await agent.rpc.send(text);
      await until(() => isDeleted(id));
    }

    webhook.respond = answering(200);
    await a2a.retryDelivery(delivery.id);
    expect(outputOf(await toldOf(webhook, TaskState.Completed))).toBe(counted(5));
    expect(eventsAt(webhook).filter(({ task }) => task)).toHaveLength(1);
    await until(() => isDeleted(taskId));
  });
});
