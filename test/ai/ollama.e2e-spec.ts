import { llmSkillOptions } from '@a2a/ai';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState } from 'nest-a2a';
import { z } from 'zod';
import { startApp, type TestApp } from '../support/app.js';
import { gate, outputOf, ScriptedModel, until } from '../support/index.js';
import { linesOf, scriptedSkill, statusText } from './fixtures.js';

let model: ScriptedModel;
let agent: TestApp;

beforeAll(async () => {
  model = await ScriptedModel.start();
  const ollama = { provider: 'ollama', name: 'llama3.2', baseUrl: model.ollamaUrl } as const;
  agent = await startApp({
    providers: [
      scriptedSkill(model, 'chat', { model: ollama, default: true, askUser: true }),
      scriptedSkill(model, 'patient', { model: ollama, retries: 1 }),
      scriptedSkill(model, 'tuned', {
        model: { ...ollama, baseUrl: `${model.ollamaUrl}/v1/`, contextTokens: 65_536 },
        output: z.object({ city: z.string() }),
        temperature: 0,
        maxOutputTokens: 50,
        providerOptions: { ollama: { reasoningEffort: 'none', keep_alive: '1h', options: { top_k: 5 } } },
      }),
    ],
  });
});
afterAll(async () => {
  await agent.close();
  await model.close();
});

describe('Ollama', () => {
  it('is shown all of a conversation that fills the default budgets', async () => {
    const [first, second] = ['a'.repeat(23_000), 'b'.repeat(50_000)];
    model.script({ text: 'Noted' }, { text: 'Yes' });
    const { contextId } = await agent.rpc.send(first);
    await agent.rpc.send(second, { contextId });
    expect(linesOf(model.requests[1])).toEqual([`user: ${first}`, 'assistant: Noted', `user: ${second}`]);
  });

  it('fails the task for input that does not fit', async () => {
    model.script({ text: 'I read the end' });
    expect(statusText(await agent.rpc.send('a'.repeat(140_000)))).toBe(
      'The model llama3.2 cannot take this much input',
    );
  });

  it('is given the options under its own names', async () => {
    model.script({ text: '{"city": "Oslo"}' });
    expect((await agent.rpc.send('Where?', { skill: 'tuned' })).status.state).toBe(TaskState.Completed);
    expect(model.requests[0]).toMatchObject({
      format: { required: ['city'] },
      options: { num_ctx: 65_536, num_predict: 50, temperature: 0, top_k: 5 },
      think: false,
      keep_alive: '1h',
      truncate: false,
      shift: false,
    });
  });

  it('is given its tool calls back with their results, and images as bytes', async () => {
    const toolCalls = [
      { name: 'ask_user', input: { question: 'Which?' } },
      { name: 'unknown', input: '{"broken' },
    ];
    model.script({ reasoning: 'Hm', toolCalls }, { text: 'A cat' });
    const { id } = await agent.rpc.send([{ text: 'See' }, { raw: 'iVBORw0KGgo=', mediaType: 'image/png' }]);
    expect(outputOf(await agent.rpc.send('That one', { taskId: id }))).toBe('A cat');
    expect(model.requests[1].messages).toMatchObject([
      { role: 'user', content: 'See' },
      { role: 'user', images: ['iVBORw0KGgo='] },
      { thinking: 'Hm', tool_calls: [{ function: { name: 'ask_user', arguments: { question: 'Which?' } } }, {}] },
      { role: 'tool', tool_name: 'unknown' },
      { role: 'tool', tool_name: 'ask_user', content: 'That one' },
    ]);
  });

  it('is sent no document', async () => {
    const task = await agent.rpc.send([{ raw: 'JVBERi0xLjQ=', mediaType: 'application/pdf' }]);
    expect(statusText(task)).toMatch(/cannot take this message.*other than images/);
  });

  it.each([
    [{ text: 'Half', finishReason: null }, /no complete answer/],
    [{ text: 'Half', breakOff: 'The runner crashed' }, /no complete answer/],
    [{ text: 'Half', finishReason: 'length' }, /token limit/],
    [{ error: { status: 404, message: "model 'llama3.2' not found" } }, /was not found/],
    [{ error: { status: 500, message: 'model requires more system memory than is available' } }, /contextTokens/],
  ])('fails the task with the cause (%#)', async (reply, cause) => {
    model.script(reply);
    expect(statusText(await agent.rpc.send('Go'))).toMatch(cause);
  });

  it('is tried again when it is busy', async () => {
    model.script({ error: { status: 503, message: 'busy', headers: { 'retry-after-ms': '1' } } }, { text: 'Now' });
    expect(outputOf(await agent.rpc.send('Go', { skill: 'patient' }))).toBe('Now');
  });

  it('streams, and is hung up on when the task is canceled', async () => {
    model.script({ text: 'Once', hold: gate().opened });
    const { id } = await agent.rpc.start('Tell a story');
    await until(async () => outputOf(await agent.rpc.get(id)) === 'Once');
    await agent.rpc.cancel(id);
    await model.requests[0].closed;
  });

  it('is the only provider that takes contextTokens', () => {
    const options = { id: 'chat', description: 'Chats', model: { ...model.options, contextTokens: 8192 } };
    expect(llmSkillOptions.safeParse(options).error?.message).toContain('only for the provider ollama');
  });
});
