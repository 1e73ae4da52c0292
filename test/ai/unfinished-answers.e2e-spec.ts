import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState } from 'nest-a2a';
import { llmRouter } from 'nest-a2a/ai';
import { z } from 'zod';
import { startApp, type TestApp } from '../support/app.js';
import { message, outputOf, ScriptedModel } from '../support/index.js';
import { linesOf, scriptedSkill, statusText } from './fixtures.js';

let model: ScriptedModel;
let agent: TestApp;

beforeAll(async () => {
  model = await ScriptedModel.start();
  const router = llmRouter({ model: model.options });
  agent = await startApp({
    options: { agents: [{ id: 'routed', name: 'Routed', description: 'Has a router', router }] },
    providers: [
      scriptedSkill(model, 'chat'),
      scriptedSkill(model, 'capped', { maxOutputTokens: 1, askUser: true }),
      scriptedSkill(model, 'roomy', { maxOutputTokens: 4000 }),
      scriptedSkill(model, 'typed', { maxOutputTokens: 2, output: z.int() }),
      scriptedSkill(model, 'persistent', { durable: true, attempts: 2, backoffMs: 1 }),
      scriptedSkill(model, 'poems', { agent: 'routed', instructions: 'Poems', default: true }),
      scriptedSkill(model, 'sums', { agent: 'routed', instructions: 'Sums' }),
    ],
  });
});
afterAll(async () => {
  await agent.close();
  await model.close();
});

describe('an answer that is not whole', () => {
  it.each([
    ['chat', 'content_filter', /content filter/],
    ['capped', 'content_filter', /content filter/],
    ['typed', 'content_filter', /content filter/],
    ['chat', 'length', /token limit/],
    ['typed', 'length', /token limit/],
    ['chat', 'error', /no complete answer/],
    ['chat', 'abort', /no complete answer/],
    ['chat', 'tool_calls', /no complete answer/],
    ['chat', null, /no complete answer/],
    ['roomy', 'length', /token limit/],
    ['typed', null, /no complete answer/],
  ])('fails the %s skill after the finish reason %s', async (skill, finishReason, cause) => {
    model.script({ text: '12', finishReason });
    const task = await agent.rpc.send('Go', { skill });
    expect([task.status.state, statusText(task)]).toEqual([TaskState.Failed, expect.stringMatching(cause)]);
  });

  it('keeps its text, finish reason and usage', async () => {
    model.script({ text: 'Half an', finishReason: 'content_filter' });
    expect(await agent.rpc.send('Go', { skill: 'chat' })).toMatchObject({
      artifacts: [{ parts: [{ text: 'Half an' }] }],
      metadata: { finishReason: 'content-filter', usage: { outputTokens: 2 } },
    });
  });

  it.each([
    ['capped', 'length'],
    ['chat', 'eos'],
  ])('completes the %s skill after the finish reason %s', async (skill, finishReason) => {
    model.script({ text: 'Enough', finishReason });
    const task = await agent.rpc.send('Go', { skill });
    expect([task.status.state, outputOf(task)]).toEqual([TaskState.Completed, 'Enough']);
  });

  it.each(['length', 'content_filter'])('has none of its tool calls run (%s)', async (finishReason) => {
    model.script({ text: 'Well', toolCalls: [{ name: 'ask_user', input: { question: 'Why?' } }], finishReason });
    expect((await agent.rpc.send('Go', { skill: 'capped' })).status.state).toBe(TaskState.Failed);
  });

  it('is asked for again by the next attempt, if the provider broke off', async () => {
    model.script({ text: 'Half', finishReason: 'error' }, { text: 'Whole' });
    expect(outputOf(await agent.rpc.send('Go', { skill: 'persistent' }))).toBe('Whole');
  });

  it.each(['content_filter', 'length', 'error'])('does not choose a skill (%s)', async (finishReason) => {
    model.script({ text: '{"skill": "sums"}', finishReason }, { text: 'Roses' });
    await agent.rpc.call('SendMessage', { ...message('Go'), tenant: 'routed' });
    expect(linesOf(model.requests[1])[0]).toBe('system: Poems');
  });
});
