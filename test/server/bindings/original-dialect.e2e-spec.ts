import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState, textOf, type RoutingRequest } from 'nest-a2a';
import { randomUUID } from 'node:crypto';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { outputOf, type RpcCaller } from '../../support/index.js';
import { holdOf, startAgents } from './fixtures.js';

const said = (text: string, skillId?: string) => ({
  role: 'user',
  parts: [{ type: 'text', text }],
  metadata: { skillId },
});

describe('A2A 0.1', () => {
  let app: TestApp;
  let alice: RpcCaller;
  beforeAll(async () => {
    app = await startAgents({ options: { keepAliveMs: 20 } });
    alice = app.rpc.as('alice').with({ 'a2a-version': undefined });
  });
  afterAll(() => app.close());

  const results = async (method: string, params: object) =>
    (await (await alice.open<any>(method, params)).all()).map(({ result }) => result);

  it('gives each caller and each agent a task of their own under one id', async () => {
    const send = (caller: RpcCaller, text: string) => caller.call('tasks/send', { id: 'same', message: said(text) });
    await send(alice, 'alice');
    await send(alice.as('bob'), 'bob');
    await alice.call('tasks/send', { id: 'same', tenant: 'shouter', message: said('loud') });
    const callers = [app.rpc.as('alice'), app.rpc.as('bob')];
    expect(await Promise.all(callers.map(async (caller) => outputOf(await caller.get('same'))))).toEqual([
      'alice',
      'bob',
    ]);
  });

  it('makes one task of sends that race under one id', async () => {
    const params = { id: randomUUID(), message: said('once') };
    const replies = await Promise.all(Array.from({ length: 8 }, () => alice.reply('tasks/send', params)));
    expect(replies.map(({ error }) => error?.code).filter((code) => code !== -32004)).toEqual([undefined]);
  });

  it('answers the methods that 0.3 has too in the dialect that made the task, unless a version is named', async () => {
    const [old, newer] = [
      await alice.call<any>('tasks/send', { message: said('a') }),
      await app.rpc.as('alice').send('a'),
    ];
    const tagOf = async (caller: RpcCaller, id: string) =>
      Object.keys((await caller.call<any>('tasks/get', { id })).artifacts[0].parts[0])[0];
    expect([await tagOf(alice, old.id), await tagOf(alice, newer.id)]).toEqual(['type', 'kind']);
    expect(await tagOf(alice.with({ 'a2a-version': '0.3' }), old.id)).toBe('kind');
    expect(await tagOf(alice.with({ 'a2a-version': '0.1' }), newer.id)).toBe('type');
  });

  it('continues a task whatever session the answer names, and numbers its artifacts across turns', async () => {
    const { id, contextId } = await app.rpc.as('alice').send('a', { skill: 'ask' });
    const events = await results('tasks/sendSubscribe', { id, sessionId: 'another', message: said('b') });
    expect(events.filter(({ artifact }) => artifact).map(({ artifact }) => artifact)).toEqual([
      { index: 1, parts: [{ type: 'text', text: 'b' }] },
      { index: 1, parts: [{ type: 'text', text: '' }], append: true, lastChunk: true },
    ]);
    expect(events.map(({ final }) => final).filter(Boolean)).toEqual([true]);
    expect(await app.rpc.as('alice').get(id)).toMatchObject({ contextId, status: { state: TaskState.Completed } });
  });

  it.each([
    ['refuse', 'failed'],
    ['login', 'input-required'],
  ])('gives the later state of the skill %s as %s', async (skillId, state) => {
    expect(await alice.call('tasks/send', { message: said('', skillId) })).toMatchObject({ status: { state } });
  });

  it('keeps a quiet stream alive with frames of their own, and sends no ids', async () => {
    const name = randomUUID();
    const response = await alice.request('tasks/sendSubscribe', { message: said(name, 'hold') });
    let text = '';
    for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) {
      if ((text += chunk).includes('keep-alive')) holdOf(name).open();
    }
    for (const frame of text.trimEnd().split('\n\n')) expect(frame).toMatch(/^(data: .*|: keep-alive)$/);
  });
});

it('refuses an anonymous caller a task id that could be guessed', async () => {
  const app = await startAgents({ options: { auth: 'anonymous' } });
  try {
    const caller = app.rpc.with({ 'a2a-version': undefined });
    const refusal = await caller.refusal('tasks/send', { id: 'task-1', message: said('a') });
    expect(refusal).toMatchObject({ code: -32602, message: expect.stringContaining('at least 32 characters') });
    expect(
      await caller.call('tasks/send', { id: randomUUID().replaceAll('-', ''), message: said('a') }),
    ).toHaveProperty('sessionId');
  } finally {
    await app.close();
  }
});

it.each(['a router', 'no default skill'])('takes an answer past the routing of an agent with %s', async (kind) => {
  const routed: string[] = [];
  const router = ({ message }: RoutingRequest) => void routed.push(textOf(message));
  const app = await startApp({
    providers: [
      skill('ask', (_text, task) => task.answer?.text ?? task.inputRequired('And?')),
      skill('other', () => ''),
    ],
    options: { agent: { name: 'Test', description: 'Under test', router: kind === 'a router' ? router : undefined } },
  });
  try {
    const [caller, id] = [app.rpc.with({ 'a2a-version': undefined }), randomUUID()];
    expect((await caller.refusal('tasks/send', { id, message: said('no skill') })).code).toBe(-32602);
    await caller.call('tasks/send', { id, message: said('a', 'ask') });
    await caller.call('tasks/send', { id, message: said('b') });
    expect(outputOf(await app.rpc.get(id))).toBe('b');
    expect(routed).not.toContain('b');
  } finally {
    await app.close();
  }
});
