import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState } from 'nest-a2a';
import { llmRouter, llmSkillAsync } from 'nest-a2a/ai';
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { logs, startApp, type TestApp } from '../support/app.js';
import {
  eventsOf,
  freePort,
  gate,
  message,
  outputOf,
  RecordingWebhook,
  ScriptedModel,
  until,
  type RpcCaller,
} from '../support/index.js';
import { linesOf, scriptedSkill, statusText, toolNamesOf, toolResultsOf } from './fixtures.js';

const KEY = 'sk-test-0123456789abcdef';
const base64 = (text: string) => Buffer.from(text).toString('base64');

let model: ScriptedModel;
let agent: TestApp;
let ann: RpcCaller;

beforeAll(async () => {
  model = await ScriptedModel.start();
  const { baseUrl, ollamaUrl } = model;
  const router = llmRouter({ model: model.options });
  agent = await startApp({
    options: {
      auth: { bearer: { ann: 'ann-token', bob: 'bob-token' } },
      agents: [{ id: 'routed', name: 'Routed', description: 'Has a router', router }],
    },
    providers: [
      scriptedSkill(model, 'chat', {
        default: true,
        instructions: 'Be kind.',
        model: { ...model.options, apiKey: KEY },
      }),
      scriptedSkill(model, 'ollama', { model: { provider: 'ollama', name: 'llama3', baseUrl: ollamaUrl } }),
      scriptedSkill(model, 'no-tools', {
        model: { provider: 'ollama', name: 'llama3', baseUrl: ollamaUrl },
        askUser: true,
      }),
      scriptedSkill(model, 'openai', {
        model: { provider: 'openai', name: 'gpt', baseUrl, apiKey: KEY },
        maxOutputTokens: 50,
      }),
      scriptedSkill(model, 'down', { model: { ...model.options, baseUrl: `http://127.0.0.1:${await freePort()}/v1` } }),
      scriptedSkill(model, 'brief', { maxModelCalls: 2 }),
      scriptedSkill(model, 'header', { model: { ...model.options, headers: { Authorization: `Bearer ${KEY}` } } }),
      scriptedSkill(model, 'patient', { retries: 1 }),
      scriptedSkill(model, 'persistent', { durable: true, attempts: 2, backoffMs: 1 }),
      scriptedSkill(model, 'forgetful', { memory: { characters: 12 } }),
      scriptedSkill(model, 'curious', { askUser: true }),
      scriptedSkill(model, 'typed', { output: z.object({ city: z.string(), rank: z.int().optional() }) }),
      scriptedSkill(model, 'poems', { agent: 'routed', instructions: 'Poems', default: true }),
      scriptedSkill(model, 'sums', { agent: 'routed', instructions: 'Sums', examples: ['1 + 1'] }),
      llmSkillAsync({
        useFactory: () => ({
          id: 'object',
          description: 'Uses a model object',
          instructions: (task) => `You serve ${task.caller.id}.`,
          model: createOpenAICompatible({ name: 'own', baseURL: baseUrl }).chatModel('own-model'),
        }),
      }),
    ],
  });
  ann = agent.rpc.as('ann-token');
});
afterAll(async () => {
  await agent.close();
  await model.close();
});

describe('an LLM skill', () => {
  it.each(['chat', 'ollama', 'openai'])('streams tokens as chunks and records usage (%s)', async (skill) => {
    model.script({ reasoning: 'Let me think', text: 'Ahoy there matey' });
    const events = await eventsOf(ann.stream('Hello', { skill }));
    const chunks = events.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact.parts[0].text || []);
    expect(chunks).toEqual(['Ahoy ', 'there ', 'matey']);
    expect(await ann.get(events[0].task!.id)).toMatchObject({
      status: { state: TaskState.Completed },
      artifacts: [{ parts: [{ text: 'Ahoy there matey' }] }],
      metadata: { usage: { inputTokens: 10, outputTokens: 3, totalTokens: 13 }, finishReason: 'stop' },
    });
  });

  it('sends the instructions and the key, and no tools that were not asked for', async () => {
    model.script({ text: 'Hi' }, { text: 'Hi' }, { text: 'Hi' });
    for (const skill of ['chat', 'openai', 'object']) await ann.send('Hello', { skill });
    const [chat, openai, object] = model.requests;
    expect(linesOf(chat)).toEqual(['system: Be kind.', 'user: Hello']);
    expect([chat.headers.authorization, chat.tools, chat.tool_choice]).toEqual([`Bearer ${KEY}`, undefined, undefined]);
    expect([openai.max_completion_tokens, openai.max_tokens]).toEqual([50, undefined]);
    expect([object.model, linesOf(object)[0]]).toEqual(['own-model', 'system: You serve ann.']);
  });

  it('shows a token before the model has finished, and hangs up on the model when canceled', async () => {
    model.script({ text: 'Once', hold: gate().opened });
    const { id } = await ann.start('Tell a story');
    await until(async () => outputOf(await ann.get(id)) === 'Once');
    expect((await ann.cancel(id)).status.state).toBe(TaskState.Canceled);
    await model.requests[0].closed;
  });

  it('passes on images, documents, text files and data', async () => {
    model.script({ text: 'Seen' });
    await ann.send([
      { raw: 'iVBORw0KGgo=', mediaType: 'image/png' },
      { url: 'data:image/gif;base64,R0lGODlh' },
      { raw: base64('%PDF-1.4'), mediaType: 'application/pdf', filename: 'a.pdf' },
      { raw: base64('\ufeffné,1'), filename: 'a.csv' },
      { data: { rows: 2 } },
    ]);
    expect(model.requests[0].messages[1].content).toEqual([
      { type: 'image_url', image_url: { url: 'data:image/png;base64,iVBORw0KGgo=' } },
      { type: 'image_url', image_url: { url: 'data:image/gif;base64,R0lGODlh' } },
      { type: 'file', file: { filename: 'a.pdf', file_data: `data:application/pdf;base64,${base64('%PDF-1.4')}` } },
      { type: 'text', text: '[File a.csv]\nné,1' },
      { type: 'text', text: '{"rows":2}' },
    ]);
  });

  it("never fetches a caller's URL, and passes it as a file only to a provider that does", async () => {
    const files = await RecordingWebhook.start();
    const secure = files.url.replace('http:', 'https:');
    model.script({ text: 'No' }, { text: 'Yes' });
    await ann.send([{ url: files.url, mediaType: 'image/png' }]);
    await ann.send([{ url: secure, mediaType: 'image/png' }], { skill: 'openai' });
    await files.close();
    expect(model.requests.map(({ messages }) => messages.at(-1)!.content)).toEqual([
      `[File (image/png) at ${files.url}]`,
      [{ type: 'image_url', image_url: { url: secure } }],
    ]);
    expect(files.deliveries).toEqual([]);
  });

  it('does not pass a URL that poses as the bytes of a data URL', async () => {
    model.script({ text: 'No' });
    await ann.send([{ url: `data:image/png;base64,${model.baseUrl}/private.png` }]);
    expect(model.requests[0].messages[1].content).toEqual([
      { type: 'image_url', image_url: { url: expect.stringMatching(/^data:image\/png;base64,[\w+/=]+$/) } },
    ]);
  });

  it('keeps to maxModelCalls when it has no tools and the model makes some up', async () => {
    model.script(...Array.from({ length: 5 }, () => ({ toolCalls: [{ name: 'search' }] })));
    const task = await ann.send('Go', { skill: 'brief' });
    expect([model.requests.length, statusText(task)]).toEqual([2, expect.stringContaining('went on calling tools')]);
  });

  it('names a kind of file that the model cannot take', async () => {
    const task = await ann.send([{ raw: 'UEv/AA==', mediaType: 'application/zip' }]);
    expect(statusText(task)).toMatch(/cannot take this message.*application\/zip/);
  });
});

describe('memory', () => {
  it("holds the context's earlier answers, without failed tasks and never another caller's", async () => {
    const contextId = 'shared-name';
    model.script({ text: 'Hi Ann' }, { error: { status: 400, message: 'No' } }, { text: 'Who?' }, { text: 'Ann' });
    await ann.send('I am Ann', { contextId });
    await ann.send('This one fails', { contextId });
    await agent.rpc.as('bob-token').send('Who am I?', { contextId });
    await ann.send('Who am I?', { contextId });
    expect(linesOf(model.requests[2]).slice(1)).toEqual(['user: Who am I?']);
    expect(linesOf(model.requests[3]).slice(1)).toEqual(['user: I am Ann', 'assistant: Hi Ann', 'user: Who am I?']);
  });

  it('keeps the newest messages that fit its budget', async () => {
    const fields = { contextId: randomUUID(), skill: 'forgetful' };
    model.script({ text: 'old' }, { text: 'newest' }, { text: 'Done' });
    for (const text of ['first', 'second question', 'third']) await ann.send(text, fields);
    expect(linesOf(model.requests[2])).toEqual([
      'user: second\n[9 more characters left out]',
      'assistant: newest',
      'user: third',
    ]);
  });
});

describe('a question from the model', () => {
  const ask = (question?: string) => ({ toolCalls: [{ name: 'ask_user', input: { question } }] });

  it('makes the task wait, and the answer is the result of the call', async () => {
    model.script(ask('Which city?'), ask('Which day?'), { text: 'Sunny' });
    const asked = await ann.send('Weather?', { skill: 'curious' });
    expect([asked.status.state, statusText(asked)]).toEqual([TaskState.InputRequired, 'Which city?']);
    expect(toolNamesOf(model.requests[0])).toEqual(['ask_user']);
    await ann.send('Oslo', { taskId: asked.id });
    const done = await ann.send([{ raw: 'iVBORw0KGgo=', mediaType: 'image/png' }], { taskId: asked.id });
    expect([outputOf(done), done.metadata?.usage]).toEqual([
      'Sunny',
      { inputTokens: 30, outputTokens: 3, totalTokens: 33 },
    ]);
    expect(toolResultsOf(model.requests[2])).toEqual(['Oslo', 'The answer is in the next message']);
    expect(model.requests[2].messages.at(-1)).toMatchObject({ role: 'user', content: [{ type: 'image_url' }] });
  });

  it('goes back to the model when it is empty', async () => {
    model.script(ask(), { text: 'Never mind' });
    expect(outputOf(await ann.send('Go', { skill: 'curious' }))).toBe('Never mind');
    expect(toolResultsOf(model.requests[1])).toEqual(['Error: question is required']);
  });
});

describe('structured output', () => {
  it('is a data artifact, also from a code fence', async () => {
    model.script({ text: '```json\n{"city": "Oslo"}\n```' });
    expect((await ann.send('Where?', { skill: 'typed' })).artifacts).toMatchObject([
      { parts: [{ data: { city: 'Oslo' } }] },
    ]);
    expect(model.requests[0].response_format).toMatchObject({
      json_schema: { strict: false, schema: { required: ['city'] } },
    });
  });

  it('gets one chance to be corrected', async () => {
    model.script({ text: '{"city": 3}' }, { text: '{"city": "Oslo"}' }, { text: 'Oslo' }, { text: '{}' });
    expect((await ann.send('Where?', { skill: 'typed' })).status.state).toBe(TaskState.Completed);
    expect(linesOf(model.requests[1]).at(-1)).toContain('answer.city');
    const failed = await ann.send('Where?', { skill: 'typed' });
    expect([failed.status.state, failed.artifacts]).toEqual([TaskState.Failed, undefined]);
    expect(statusText(failed)).toMatch(/does not meet the output schema.*answer\.city/);
  });
});

describe('a provider that fails', () => {
  const error = (status: number, message: string, code?: string) => ({ error: { status, message, code } });

  it.each([
    [error(401, `Incorrect API key provided: ${KEY.slice(0, 12)}***cdef`, 'invalid_api_key'), /refused the API key/],
    [error(429, `Rate limit reached for ${KEY}`, 'rate_limit_exceeded'), /rate-limited/],
    [error(429, 'You exceeded your current quota', 'insufficient_quota'), /quota/],
    [error(404, 'model "scripted" not found, try pulling it first'), /scripted was not found/],
    [error(400, "This model's maximum context length is 8192 tokens"), /this much input/],
    [error(400, `Bad header Bearer ${KEY}`), /refused the request \(HTTP 400\)/],
    [error(408, 'Timed out'), /unavailable.*408/],
    [error(503, 'Overloaded'), /unavailable.*503/],
    [{ text: 'Half', breakOff: true as const }, /no complete answer/],
    [{ text: 'Half', breakOff: `The runner for ${KEY} crashed` }, /no complete answer/],
  ])('fails the task with the cause and without the key (%#)', async (reply, message) => {
    model.script(reply);
    const task = await ann.send('Hello');
    expect([task.status.state, statusText(task)]).toEqual([TaskState.Failed, expect.stringMatching(message)]);
    expect(JSON.stringify([task, logs])).not.toContain('sk-test');
  });

  it("is logged with the task, and without the caller's words or a header's token", async () => {
    model.script(error(400, `Key ${KEY} may not set 'content': [{'text': 'My diagnosis is "rare", they say'}]`));
    const { id } = await ann.send('My diagnosis is "rare", they say', { skill: 'header' });
    const line = logs.find((line) => line.includes(`task=${id} agent=default skill=header`));
    expect(line).toContain("Key [secret] may not set 'content'");
    expect(logs.join()).not.toMatch(/diagnosis|they say|sk-test/);
  });

  it('says so when it is down, or has no tools', async () => {
    expect(statusText(await ann.send('Hello', { skill: 'down' }))).toBe(
      'The model scripted cannot be reached (ECONNREFUSED)',
    );
    expect(statusText(await ann.send('Hello', { skill: 'no-tools' }))).toBe('The model llama3 does not support tools');
  });

  it.each(['patient', 'persistent'])('is tried again after a rate limit (%s)', async (skill) => {
    model.script({ error: { status: 429, message: 'Slow down', headers: { 'retry-after-ms': '1' } } }, { text: 'Now' });
    expect(outputOf(await ann.send('Hello', { skill }))).toBe('Now');
  });
});

describe('the router', () => {
  const send = (skill?: string) =>
    ann.call('SendMessage', { ...message('What is 2 + 2?', { skill }), tenant: 'routed' });

  it('lets the model choose from the descriptions and examples', async () => {
    model.script({ text: '{"skill": "sums"}' }, { text: '4' });
    await send();
    expect(linesOf(model.requests[0])[0]).toContain('{"id":"sums","description":"Does sums","examples":["1 + 1"]}');
    expect(linesOf(model.requests[1])[0]).toBe('system: Sums');
  });

  it.each([{ text: '{"skill": "chat"}' }, { error: { status: 500, message: 'Down' } }])(
    'leaves it to the default skill when the model does not (%#)',
    async (reply) => {
      model.script(reply, { text: 'Roses' });
      await send();
      expect(linesOf(model.requests[1])[0]).toBe('system: Poems');
    },
  );

  it('is not asked about a message that names its skill', async () => {
    model.script({ text: '4' });
    await send('sums');
    expect(model.requests).toHaveLength(1);
  });
});
