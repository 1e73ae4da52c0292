import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { SkillError, textOf, type RoutingRequest, type Task } from 'nest-a2a';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { message, outputOf } from '../../support/index.js';

const named = (id: string, options = {}) => skill(id, () => id, options);

describe('routing', () => {
  let agent: TestApp;
  let routed: RoutingRequest;

  async function router(request: RoutingRequest) {
    routed = request;
    const text = textOf(request.message);
    if (text === 'refuse') throw new SkillError('Say what you need');
    if (text === 'crash') throw new Error('secret');
    return text || undefined;
  }

  beforeAll(async () => {
    agent = await startApp({
      options: { agent: { name: 'Router', description: 'Routes', router } },
      providers: [named('a'), named('b'), named('fallback', { default: true })],
    });
  });
  afterAll(() => agent.close());

  it.each([
    ["the message's skillId", 'b', { skillId: 'a' }, { skillId: 'b' }, 'a'],
    ["the message's skill_id", 'b', { skill_id: 'a' }, undefined, 'a'],
    ["the request's skillId", 'b', { skillId: null }, { skillId: 'a' }, 'a'],
    ["the request's skill_id", 'b', undefined, { skill_id: 'a' }, 'a'],
    ['the router', 'b', undefined, undefined, 'b'],
    ['the router when a form left skillId empty', 'b', { skillId: '' }, undefined, 'b'],
    ['the default', '', undefined, undefined, 'fallback'],
  ])('follows %s', async (_name, text, ofMessage, metadata, chosen) => {
    const params = { ...message(text, { metadata: ofMessage }), metadata };
    expect(outputOf((await agent.rpc.call<{ task: Task }>('SendMessage', params)).task)).toBe(chosen);
  });

  it('shows the router the caller and the skills', async () => {
    await agent.rpc.send('a');
    expect(routed).toMatchObject({ caller: { kind: 'anonymous' }, skills: [{ id: 'a' }, { id: 'b' }, {}] });
  });

  it.each(['c', 'constructor', 7, { a: 1 }])('lists the skills for the unknown skill %j', async (skillId) => {
    const { code, message: text } = await agent.rpc.refusal('SendMessage', message('a', { metadata: { skillId } }));
    expect([code, text]).toEqual([-32602, expect.stringContaining('a, b, fallback')]);
  });

  it("passes on a router's refusal, and hides its crash", async () => {
    expect(await agent.rpc.refusal('SendMessage', message('refuse'))).toMatchObject({ message: 'Say what you need' });
    const crash = await agent.rpc.refusal('SendMessage', message('crash'));
    expect(crash.code).toBe(-32603);
    expect(JSON.stringify(crash)).not.toContain('secret');
  });

  it('takes the only skill, and does not guess between two', async () => {
    const [one, two] = [
      await startApp({ providers: [named('a')] }),
      await startApp({ providers: ['a', 'b'].map((id) => named(id)) }),
    ];
    try {
      expect(outputOf(await one.rpc.send('hi'))).toBe('a');
      expect((await two.rpc.refusal('SendMessage', message('hi'))).message).toContain('The skills are: a, b');
    } finally {
      await Promise.all([one.close(), two.close()]);
    }
  });
});
