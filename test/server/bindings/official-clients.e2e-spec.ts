import { randomUUID } from 'node:crypto';
import {
  CancelTaskRequest,
  GetTaskRequest,
  ListTasksRequest,
  SendMessageRequest,
  StreamResponse,
  SubscribeToTaskRequest,
  Task,
  TaskState,
} from '@a2a-js/sdk';
import { ClientFactory, type Client } from '@a2a-js/sdk/client';
import { TaskNotCancelableError, TaskNotFoundError } from '@a2a-js/sdk/errors';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import * as legacy from 'a2a-sdk-0.3/client';
import { parts } from 'nest-a2a';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { message } from '../../support/index.js';

let agent: TestApp;

beforeAll(async () => {
  agent = await startApp({
    providers: [
      skill('echo', (_text, task) => parts(...task.message.parts), { default: true }),
      skill('greet', async function* (text, task) {
        if (!task.answer) return task.inputRequired('Whom?');
        yield* [text, ', ', task.answer.text];
      }),
      skill('reply', (text, task) => task.reply(text)),
      skill('wait', () => new Promise(() => {})),
    ],
  });
});
afterAll(() => agent.close());

async function collect<T>(events: AsyncIterable<T>) {
  const collected: any[] = [];
  for await (const event of events) collected.push(event);
  return collected;
}

describe('the official 1.x client', () => {
  let client: Client;
  const request = (...args: Parameters<typeof message>) => SendMessageRequest.fromJSON(message(...args));
  const streamed = async (events: AsyncIterable<StreamResponse>) =>
    (await collect(events)).map((event) => StreamResponse.toJSON(event) as any);

  beforeAll(async () => {
    client = await new ClientFactory().createFromUrl(agent.url);
  });

  it('sends every kind of part, and gets and lists the task', async () => {
    const sent = [{ text: 'a' }, { raw: 'AP8=', filename: 'a.bin' }, { url: 'https://example.com' }, { data: [1] }];
    const task = (await client.sendMessage(request(sent))) as Task;
    expect(client.protocolVersion).toBe('1.0');
    expect(Task.toJSON(task)).toMatchObject({ artifacts: [{ parts: sent }] });
    expect(await client.getTask(GetTaskRequest.fromJSON({ id: task.id }))).toEqual(task);
    const page = await client.listTasks(
      ListTasksRequest.fromJSON({ contextId: task.contextId, includeArtifacts: true }),
    );
    expect(page).toMatchObject({ tasks: [task], totalSize: 1 });
  });

  it('holds a streamed conversation', async () => {
    const [{ task }, { statusUpdate }] = await streamed(client.sendMessageStream(request('Hello', { skill: 'greet' })));
    expect(statusUpdate.status.state).toBe('TASK_STATE_INPUT_REQUIRED');
    const events = await streamed(client.sendMessageStream(request('world', { taskId: task.id })));
    expect(events.map(({ artifactUpdate }) => artifactUpdate?.artifact.parts[0].text).join('')).toBe('Hello, world');
    expect(events.at(-1).statusUpdate.status.state).toBe('TASK_STATE_COMPLETED');
  });

  it('takes a plain Message', async () => {
    expect(await client.sendMessage(request('hi', { skill: 'reply' }))).toHaveProperty('messageId');
  });

  it('subscribes to a task and cancels it', async () => {
    const configuration = { returnImmediately: true };
    const { id } = (await client.sendMessage(request('go', { skill: 'wait', configuration }))) as Task;
    const events = client.resubscribeTask(SubscribeToTaskRequest.fromJSON({ id }));
    await events.next();
    expect((await client.cancelTask(CancelTaskRequest.fromJSON({ id }))).status?.state).toBe(
      TaskState.TASK_STATE_CANCELED,
    );
    expect(await streamed(events)).toMatchObject([{ statusUpdate: { status: { state: 'TASK_STATE_CANCELED' } } }]);
  });

  it('recognises the errors', async () => {
    const { id } = await agent.rpc.send('hi');
    await expect(client.cancelTask(CancelTaskRequest.fromJSON({ id }))).rejects.toThrow(TaskNotCancelableError);
    await expect(client.getTask(GetTaskRequest.fromJSON({ id: 'a' }))).rejects.toThrow(TaskNotFoundError);
    const refused = client.resubscribeTask(SubscribeToTaskRequest.fromJSON({ id: 'a' }));
    await expect(refused.next()).rejects.toThrow(TaskNotFoundError);
  });
});

describe('the official 0.3 client', () => {
  let client: legacy.Client;
  const request = (text: string, fields: object = {}): any => ({
    message: { kind: 'message', messageId: randomUUID(), role: 'user', parts: [{ kind: 'text', text }], ...fields },
  });

  beforeAll(async () => {
    client = await new legacy.ClientFactory().createFromUrl(agent.url);
  });

  it('sends every kind of part, and gets the task', async () => {
    const sent = [
      { kind: 'text', text: 'a' },
      { kind: 'file', file: { bytes: 'AP8=', name: 'a.bin', mimeType: 'application/x-a' } },
      { kind: 'file', file: { uri: 'https://example.com' } },
      { kind: 'data', data: { a: 1 } },
    ];
    const task: any = await client.sendMessage(request('', { parts: sent }));
    expect([task.kind, task.status.state, task.artifacts[0].parts]).toEqual(['task', 'completed', sent]);
    expect(await client.getTask({ id: task.id })).toEqual(task);
  });

  it('holds a streamed conversation', async () => {
    const [task, question] = await collect(
      client.sendMessageStream(request('Hello', { metadata: { skillId: 'greet' } })),
    );
    expect(question).toMatchObject({ status: { state: 'input-required', message: { role: 'agent' } }, final: true });
    const events = await collect(client.sendMessageStream(request('world', { taskId: task.id })));
    expect(events.map(({ artifact }) => artifact?.parts[0].text).join('')).toBe('Hello, world');
    expect(events.at(-1)).toMatchObject({ status: { state: 'completed' }, final: true });
  });

  it('takes a plain Message', async () => {
    expect(await client.sendMessage(request('hi', { metadata: { skillId: 'reply' } }))).toMatchObject({
      kind: 'message',
    });
  });

  it('subscribes to a task and cancels it', async () => {
    const params = { ...request('go', { metadata: { skillId: 'wait' } }), configuration: { blocking: false } };
    const { id } = (await client.sendMessage(params)) as { id: string };
    const events = client.resubscribeTask({ id });
    await events.next();
    expect((await client.cancelTask({ id })).status.state).toBe('canceled');
    expect(await collect(events)).toMatchObject([{ status: { state: 'canceled' }, final: true }]);
  });

  it('recognises the errors', async () => {
    await expect(client.getTask({ id: 'a' })).rejects.toThrow(legacy.TaskNotFoundError);
  });
});
