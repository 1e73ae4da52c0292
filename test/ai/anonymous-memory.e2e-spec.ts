import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState } from 'nest-a2a';
import { startApp, type TestApp } from '../support/app.js';
import { outputOf, ScriptedModel } from '../support/index.js';
import { linesOf, scriptedSkill, statusText } from './fixtures.js';

let model: ScriptedModel;
let agent: TestApp;

beforeAll(async () => {
  model = await ScriptedModel.start(() => ({ text: 'Hi' }));
  agent = await startApp({
    providers: [scriptedSkill(model, 'chat', { default: true }), scriptedSkill(model, 'once', { memory: false })],
  });
});
afterAll(async () => {
  await agent.close();
  await model.close();
});

describe("an anonymous caller's context", () => {
  it('fails a skill with memory if its id is short, and names the remedies', async () => {
    model.script();
    const task = await agent.rpc.send('Hello', { contextId: 'chat' });
    expect([task.status.state, model.requests]).toEqual([TaskState.Failed, []]);
    for (const remedy of ['32', 'singleUser']) expect(statusText(task)).toContain(remedy);
  });

  it('may have a short id for a skill without memory', async () => {
    expect(outputOf(await agent.rpc.send('Hello', { skill: 'once', contextId: 'chat' }))).toBe('Hi');
  });

  it('is remembered if its id has 32 characters', async () => {
    model.script();
    for (const text of ['One', 'Two']) await agent.rpc.send(text, { contextId: '0b0f6f523c0e4a438f0a6b1f4f6f7a10' });
    expect(linesOf(model.requests[1])).toEqual(['user: One', 'assistant: Hi', 'user: Two']);
  });
});
