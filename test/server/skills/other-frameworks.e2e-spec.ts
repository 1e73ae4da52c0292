import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { FakeListChatModel } from '@langchain/core/utils/testing';
import type { AgentExecutor as OldExecutor } from 'a2a-sdk-0.3/server';
import { executorSkill, TaskState, textOf } from 'nest-a2a';
import { startApp, type TestApp } from '../../support/app.js';
import { eventsOf, message, outputOf, RecordingWebhook, until } from '../../support/index.js';
import { GreeterExecutor } from '../../examples/existing-service/greeter.executor.js';
import { CHAT_MODEL, WriterSkills } from '../../examples/existing-service/writer.skills.js';

const greeterSkill = {
  provide: 'greeter skill',
  inject: [GreeterExecutor],
  useFactory: (executor: GreeterExecutor) =>
    executorSkill({ id: 'greet', description: 'Greets people', durable: true }, executor),
};

const oldExecutor: OldExecutor = {
  async execute({ taskId, contextId, userMessage: { parts }, task }, bus) {
    const status = (state: 'input-required' | 'completed') =>
      bus.publish({ kind: 'status-update', taskId, contextId, status: { state }, final: true });
    if (!task) {
      bus.publish({ kind: 'task', id: taskId, contextId, status: { state: 'submitted' } });
      return status('input-required');
    }
    setImmediate(() => {
      const texts = [task.status.state, parts[0].kind].map((text) => ({ kind: 'text' as const, text: `${text} ` }));
      bus.publish({ kind: 'artifact-update', taskId, contextId, artifact: { artifactId: 'a', parts: texts } });
      status('completed');
      bus.finished();
    });
  },
  cancelTask: async () => {},
};

let host: TestApp;

beforeAll(async () => {
  host = await startApp({
    options: { auth: () => ({ id: 'ann' }), push: { allowHosts: ['127.0.0.1'] } },
    providers: [
      GreeterExecutor,
      greeterSkill,
      { provide: 'plain', useValue: executorSkill({ id: 'plain', description: 'd' }, new GreeterExecutor()) },
      { provide: 'old', useValue: executorSkill({ id: 'old', description: 'd', sdk: '0.3' }, oldExecutor) },
      WriterSkills,
      { provide: CHAT_MODEL, useValue: new FakeListChatModel({ responses: ['Dear Sir', 'Hi'] }) },
    ],
  });
});
afterAll(() => host.close());

describe("the official SDK's executor as a skill", () => {
  it('streams, asks, and finds its task again in the next turn', async () => {
    const events = await eventsOf(host.rpc.stream('Hello', { skill: 'greet' }));
    const statuses = events.flatMap(({ statusUpdate }) => statusUpdate?.status.message ?? []);
    expect(statuses.map(textOf)).toEqual(['Thinking', 'Who is there?']);

    const task = await host.rpc.send('Bo', { taskId: events[0].task!.id });
    expect(task).toMatchObject({ status: { state: TaskState.Completed }, metadata: { greeting: 'Hello' } });
    expect(task.artifacts!.map((artifact) => [artifact.name, textOf(artifact)])).toEqual([
      ['note', 'fair'],
      ['note (aside)', '!'],
      ['note', 'Hello Bo, after draft and 3 messages'],
    ]);
  });

  it('answers with a plain Message, and knows the caller', async () => {
    const reply = await host.rpc.call('SendMessage', message('who am I', { skill: 'plain' }));
    expect(reply).toMatchObject({ message: { parts: [{ text: 'ann' }] } });
  });

  it.each(['throw', 'give up'])('fails the task when it is told to %s', async (text) => {
    const { status } = await host.rpc.send(text, { skill: 'greet' });
    expect([status.state, textOf(status.message!)]).toEqual([
      TaskState.Failed,
      expect.stringMatching(/^The skill failed/),
    ]);
  });

  it('is not asked to cancel a task that it has ended itself', async () => {
    const { id, status } = await host.rpc.send('decline', { skill: 'greet' });
    expect(status.state).toBe(TaskState.Rejected);
    expect(host.app.get(GreeterExecutor).canceled).not.toContain(id);
  });

  it('is told of a cancel', async () => {
    const { id } = await host.rpc.start('hang', { skill: 'greet' });
    await until(async () => (await host.rpc.get(id)).status.message);
    await host.rpc.cancel(id);
    await until(() => host.app.get(GreeterExecutor).canceled.length);
    expect(host.app.get(GreeterExecutor).canceled).toContain(id);
  });

  it('gains webhooks', async () => {
    const webhook = await RecordingWebhook.start();
    try {
      await host.rpc.start('Hello', {
        skill: 'greet',
        configuration: { taskPushNotificationConfig: { url: webhook.url } },
      });
      const delivered = () => JSON.stringify(webhook.deliveries);
      await until(() => delivered().includes(TaskState.InputRequired));
      expect(delivered()).toContain('Who is there?');
    } finally {
      await webhook.close();
    }
  });

  it('may be written for 0.3, and publish after it has returned', async () => {
    const { id: taskId } = await host.rpc.send('one', { skill: 'old' });
    expect(outputOf(await host.rpc.send('two', { taskId }))).toBe('input-required text ');
  });
});

describe('a LangGraph graph as a skill', () => {
  it('streams its tokens, and keeps its state from turn to turn', async () => {
    const events = await eventsOf(host.rpc.stream('the rent', { skill: 'letter' }));
    const chunks = events.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact.parts[0].text || []);
    expect(chunks).toEqual([...'Dear Sir']);

    const taskId = events[0].task!.id;
    expect((await host.rpc.send('shorter', { taskId })).status.state).toBe(TaskState.InputRequired);
    const task = await host.rpc.send('send it', { taskId });
    expect([task.status.state, task.artifacts!.map(textOf)]).toEqual([TaskState.Completed, ['Dear Sir', 'Hi']]);
  });
});
