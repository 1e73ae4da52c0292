import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { A2aService, TaskState, type A2aModuleOptions, type AgentCard } from 'nest-a2a';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { createStorage, LOOPBACK, message, RecordingWebhook, until, type TestStorage } from '../../support/index.js';

const NOT_SUPPORTED = -32003;

describe('push: false', () => {
  const runs: string[] = [];
  const providers = [
    skill('ask', (text, task) => (runs.push(text), task.answer ? 'done' : task.inputRequired('Well?'))),
  ];
  let storage: TestStorage;
  let webhook: RecordingWebhook;
  let agent: TestApp;
  let taskId: string;

  const start = (options: Partial<A2aModuleOptions>) => startApp({ storage, providers, options });
  const read = async (name: string) => (await fetch(`${agent.url}/.well-known/${name}.json`)).json();

  beforeAll(async () => {
    [storage, webhook] = await Promise.all([createStorage(), RecordingWebhook.start()]);
    const earlier = await start({ push: { allowHosts: [LOOPBACK] } });
    ({ id: taskId } = await earlier.rpc.send('earlier', {
      configuration: { taskPushNotificationConfig: { url: webhook.url } },
    }));
    await webhook.received(({ body }) => body.includes(TaskState.InputRequired));
    await earlier.close();
    agent = await start({ push: false, retention: { endedMs: 1 } });
  });
  afterAll(async () => {
    await Promise.all([agent.close(), webhook.close()]);
    await storage.remove();
  });

  it('says so on the card, and makes no key', async () => {
    expect(((await read('agent-card')) as AgentCard).capabilities).toEqual({
      streaming: true,
      pushNotifications: false,
    });
    // The one that signed earlier. With webhooks on, asking would also make the one for 0.1.
    expect(await read('jwks')).toMatchObject({ keys: [{ alg: 'ES256' }] });
  });

  it('leaves alone the keys that other services sign with', async () => {
    const rotation = agent.app.get(A2aService).rotateSigningKeys({ leadMs: 0, overlapMs: 0 });
    await expect(rotation).rejects.toThrow('there are no keys to rotate');
    expect(await read('jwks')).toMatchObject({ keys: [{ alg: 'ES256' }] });
  });

  it.each([
    'CreateTaskPushNotificationConfig',
    'GetTaskPushNotificationConfig',
    'ListTaskPushNotificationConfigs',
    'DeleteTaskPushNotificationConfig',
  ])('refuses %s', async (method) => {
    expect((await agent.rpc.refusal(method, { taskId, id: 'one', url: webhook.url })).code).toBe(NOT_SUPPORTED);
  });

  it('refuses a message that brings a webhook, before its skill runs', async () => {
    const request = message('refused', { configuration: { taskPushNotificationConfig: { url: webhook.url } } });
    expect((await agent.rpc.refusal('SendMessage', request)).code).toBe(NOT_SUPPORTED);
    expect(runs).toEqual(['earlier']);
  });

  it('tells no webhook from before, and keeps no task for one', async () => {
    const told = webhook.deliveries.length;
    expect((await agent.rpc.send('yes', { taskId })).status.state).toBe(TaskState.Completed);
    await until(async () => (await agent.rpc.reply('GetTask', { id: taskId })).error);
    expect(webhook.deliveries).toHaveLength(told);
  });
});
