import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { IsInt, Min, ValidateBy } from 'class-validator';
import { dataOf, TaskState, textOf, type Task, type TaskAborted } from 'nest-a2a';
import { finalize, NEVER } from 'rxjs';
import { z } from 'zod';
import { logs, skill, startApp, type TestApp } from '../../support/app.js';
import { createStorage, gate, message, outputOf, type TestStorage } from '../../support/index.js';

class SeatsDto {
  @IsInt()
  @Min(1)
  seats!: number;
}

class PairsDto {
  @ValidateBy({ name: 'isEven', validator: { validate: (seats: number) => seats % 2 === 0 } })
  seats!: number;
}

const UNSTORABLE = { validator: PairsDto, refinement: z.object({ seats: z.int().refine((seats) => seats % 2 === 0) }) };

let storage: TestStorage;
let agent: TestApp;
let held = gate<AbortSignal>();
let released = gate();

const providers = [
  skill('context', (_text, task) => {
    const { id, contextId, agentId, skillId, turn, caller, metadata, answer, acceptedOutputModes } = task;
    return { id, contextId, agentId, skillId, turn, caller, metadata, answer, acceptedOutputModes };
  }),
  skill(
    'interview',
    async function* (input: { topic: string }, task) {
      task.state.since ??= new Date(0);
      yield `turn ${task.turn};`;
      if (task.turn < 3) return task.inputRequired(`question ${task.turn}`);
      const history = (await task.history()).map(textOf);
      const last = (await task.history(1)).map(textOf);
      return { input, answer: task.answer?.text, history, last, year: (task.state.since as Date).getUTCFullYear() };
    },
    { input: z.object({ topic: z.string() }) },
  ),
  skill('seats', (_text, task) => (task.answer ? task.answer.data : task.inputRequired('How many?', SeatsDto))),
  skill('confirm', (_text, task) => (task.answer ? task.answer.data : task.inputRequired('Sure?', z.boolean()))),
  skill('optional', (_text, task) =>
    task.answer ? { given: task.answer.data } : task.inputRequired('Limit?', z.int().nullable()),
  ),
  skill('unstorable', (name: keyof typeof UNSTORABLE, task) => task.inputRequired('How many?', UNSTORABLE[name])),
  skill('give-up', (ending: 'fail' | 'reject', task) => (held.open(task.signal), task[ending]('No'))),
  skill('login', (_text, task) => (task.answer ? 'in' : task.authRequired('Sign in'))),
  skill('recall', async (text, task) => (await task.conversation(Number(text))).map(outputOf)),
  skill('echo', (text) => text, { default: true }),
  skill('hold', async function* (_text, task) {
    try {
      held.open(task.signal);
      yield 'before';
      await new Promise((resolve) => task.signal.addEventListener('abort', resolve));
      yield 'after';
    } finally {
      released.open();
    }
  }),
  skill('observe', (_text, task) => {
    held.open(task.signal);
    return NEVER.pipe(finalize(released.open));
  }),
];

beforeAll(async () => {
  storage = await createStorage();
  agent = await startApp({ providers, storage });
});
afterAll(async () => {
  await agent.close();
  await storage.remove();
});

const lastData = ({ artifacts = [] }: Task) => dataOf(artifacts.at(-1)!);
const refusalOf = (...args: Parameters<typeof message>) => agent.rpc.refusal('SendMessage', message(...args));

describe('TaskContext', () => {
  it.each(Object.keys(UNSTORABLE))('asks no question whose %s would let any answer through', async (name) => {
    expect((await agent.rpc.send(name, { skill: 'unstorable' })).status.state).toBe(TaskState.Failed);
    expect(logs.at(-1)).toContain('cannot hold a refinement or a custom validator');
  });

  it.each(['fail', 'reject'])('stops the work that a skill leaves behind with task.%s()', async (ending) => {
    held = gate();
    await agent.rpc.send(ending, { skill: 'give-up' });
    expect(((await held.opened).reason as TaskAborted).kind).toBe('failure');
    held = gate();
  });

  it('gives null for an answer of null that the schema allows', async () => {
    const { id } = await agent.rpc.send('go', { skill: 'optional' });
    expect(dataOf((await agent.rpc.send('null', { taskId: id })).artifacts![0])).toEqual({ given: null });
  });

  it('describes the task, the caller and the request', async () => {
    const configuration = { acceptedOutputModes: ['text/html'] };
    const params = message('hi', { skill: 'context', contextId: 'c', metadata: { a: 'message' }, configuration });
    const { task } = await agent.rpc.call<{ task: Task }>('SendMessage', { ...params, metadata: { a: 0, b: 0 } });
    expect(lastData(task)).toEqual({
      id: task.id,
      contextId: 'c',
      agentId: 'default',
      skillId: 'context',
      turn: 1,
      caller: { kind: 'anonymous', id: 'anonymous', scopes: [], claims: {} },
      metadata: { skillId: 'context', a: 'message', b: 0 },
      acceptedOutputModes: ['text/html'],
    });
  });

  it("gives the context's earlier tasks, oldest first", async () => {
    const { contextId } = await agent.rpc.send('one');
    for (const text of ['two', 'three']) await agent.rpc.send(text, { contextId });
    await agent.rpc.send('elsewhere');
    expect(lastData(await agent.rpc.send('2', { skill: 'recall', contextId }))).toEqual(['two', 'three']);
  });
});

describe('a task that asks', () => {
  it('calls the same skill with the same input and state, in a later process too', async () => {
    const asked = await agent.rpc.send('{"topic":"tea"}', { skill: 'interview' });
    expect(asked.status).toMatchObject({ state: TaskState.InputRequired, message: { taskId: asked.id } });
    await agent.rpc.send('green', { taskId: asked.id, skill: 'echo' });
    await agent.close();
    agent = await startApp({ providers, storage });

    const task = await agent.rpc.send('hot', { taskId: asked.id, contextId: asked.contextId });
    const history = ['{"topic":"tea"}', 'question 1', 'green', 'question 2', 'hot'];
    expect(lastData(task)).toEqual({ input: { topic: 'tea' }, answer: 'hot', history, last: ['hot'], year: 1970 });
    expect(outputOf(task)).toBe('turn 1;turn 2;turn 3;');
    expect(await agent.rpc.get(task.id)).toEqual(task);
    for (const length of [1, 2, 3, 4, 5, 6]) {
      const view = await agent.rpc.get(task.id, length);
      expect([view.history?.map(textOf), view.artifacts]).toEqual([history.slice(-length), task.artifacts]);
    }
    expect(await agent.rpc.get(task.id, 0)).not.toHaveProperty('history');
  });

  it('applies historyLength to the reply of a send', async () => {
    const configuration = { historyLength: 1 };
    const task = await agent.rpc.send('{"topic":"tea"}', { skill: 'interview', configuration });
    expect(task.history?.map(textOf)).toEqual(['question 1']);
  });

  it('publishes the schema of the answer, and keeps waiting until one meets it', async () => {
    const { id: taskId, status } = await agent.rpc.send('book', { skill: 'seats' });
    expect(status.message?.metadata).toMatchObject({ answerSchema: { required: ['seats'] } });
    expect(await refusalOf('{"seats": 0}', { taskId })).toMatchObject({
      code: -32602,
      message: expect.stringContaining('answer.seats'),
    });
    expect((await agent.rpc.get(taskId)).status).toEqual(status);
    expect(lastData(await agent.rpc.send([{ data: { seats: 2 } }], { taskId }))).toEqual({ seats: 2 });
  });

  it('takes false for an answer', async () => {
    const { id: taskId } = await agent.rpc.send('delete', { skill: 'confirm' });
    expect(lastData(await agent.rpc.send('false', { taskId }))).toBe(false);
  });

  it('goes on after auth-required as after a question', async () => {
    const { id: taskId } = await agent.rpc.send('open', { skill: 'login' });
    expect(outputOf(await agent.rpc.send('done', { taskId }))).toBe('in');
  });

  it('takes one of several answers that arrive together', async () => {
    const { id: taskId } = await agent.rpc.send('book', { skill: 'seats' });
    const answers = [1, 2, 3, 4].map((seats) => message([{ data: { seats } }], { taskId }));
    const replies = await Promise.all(answers.map((params) => agent.rpc.reply('SendMessage', params)));
    expect(replies.flatMap(({ error }) => error?.code ?? [])).toEqual([-32004, -32004, -32004]);
    expect((await agent.rpc.get(taskId)).history).toHaveLength(3);
  });

  it('refuses an answer in another context, to a task that does not wait, or to no task', async () => {
    const waiting = await agent.rpc.send('open', { skill: 'login' });
    const working = await agent.rpc.start('go', { skill: 'hold' });
    const completed = await agent.rpc.send('hi');
    expect((await refusalOf('a', { taskId: waiting.id, contextId: 'other' })).code).toBe(-32602);
    expect((await refusalOf('a', { taskId: working.id })).code).toBe(-32004);
    expect((await refusalOf('a', { taskId: completed.id })).code).toBe(-32004);
    expect((await refusalOf('a', { taskId: randomUUID() })).code).toBe(-32001);
    await agent.rpc.cancel(working.id);
    await released.opened;
  });
});

describe('cancel', () => {
  it.each(['hold', 'observe'])('aborts the signal of %s, ends it and answers its blocking caller', async (id) => {
    [held, released] = [gate(), gate()];
    const contextId = randomUUID();
    const blocked = agent.rpc.send('go', { skill: id, contextId });
    const signal = await held.opened;
    const { tasks } = await agent.rpc.call<{ tasks: Task[] }>('ListTasks', { contextId });

    const canceled = await agent.rpc.cancel(tasks[0].id);
    await released.opened;
    expect((signal.reason as TaskAborted).kind).toBe('cancel');
    expect(canceled.status.state).toBe(TaskState.Canceled);
    expect(await blocked).toEqual(canceled);
    expect(await agent.rpc.get(canceled.id)).toEqual(canceled);
    expect(outputOf(canceled)).not.toContain('after');
  });

  it('ends a waiting task, keeps its question, and may be repeated', async () => {
    const { id } = await agent.rpc.send('book', { skill: 'seats' });
    const canceled = await agent.rpc.cancel(id);
    expect(canceled.history?.map(textOf)).toEqual(['book', 'How many?']);
    expect(await agent.rpc.cancel(id)).toEqual(canceled);
    expect((await refusalOf('{"seats": 1}', { taskId: id })).code).toBe(-32004);
  });

  it('leaves a finished task as it is', async () => {
    const task = await agent.rpc.send('hi');
    expect((await agent.rpc.refusal('CancelTask', { id: task.id })).code).toBe(-32002);
    expect(await agent.rpc.get(task.id)).toEqual(task);
  });
});
