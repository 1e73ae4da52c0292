import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { TaskState, textOf } from 'nest-a2a';
import { skill, startApp } from '../support/app.js';
import { createStorage, freePort, gate, outputOf, Program, RpcCaller, SAMPLE_AGENT, until } from '../support/index.js';
import { LISTENER, ORCHESTRATOR } from '../client/fixtures.js';

const cleanups: (() => Promise<unknown>)[] = [];

async function cleanUp() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

async function start(script: string, env: Record<string, string>, withStorage = true) {
  const storage = withStorage ? await createStorage() : undefined;
  if (storage) cleanups.push(() => storage.remove());
  const program = await Program.start(script, { ...storage?.env, ...env });
  cleanups.push(() => program.kill());
  return program;
}

describe('a fan-out to two agents, one asking and one failing', () => {
  afterEach(cleanUp);

  it('rejoins the same remote tasks after each kill -9', async () => {
    const [mayAsk, mayFinish] = [gate(), gate()];
    const turns: string[] = [];
    // Both are anonymous, so neither would hide a second send by recognising it.
    const asking = await startApp({
      providers: [
        skill('paint', async (text, task) => {
          turns.push(`paint ${task.turn}`);
          await task.emit(task.answer ? `Painting it ${task.answer.text}. ` : `Looking at ${text}. `);
          await (task.answer ? mayFinish : mayAsk).opened;
          return task.answer ? task.emit('Dry.') : task.inputRequired('Which colour?');
        }),
      ],
    });
    const failing = await startApp({
      providers: [
        skill('price', async (_text, task) => {
          turns.push(`price ${task.turn}`);
          await task.emit('Adding up. ');
          await mayAsk.opened;
          return task.fail('No price list');
        }),
      ],
    });
    cleanups.push(
      () => asking.close(),
      () => failing.close(),
    );
    let orchestrator = await start(ORCHESTRATOR, { FIRST_AGENT_URL: asking.url, SECOND_AGENT_URL: failing.url });
    cleanups.push(() => orchestrator.kill());
    const rpc = new RpcCaller(orchestrator.url);

    const { id } = await rpc.start('the door');
    await until(async () => (await rpc.get(id)).artifacts?.length === 2);
    await orchestrator.kill();
    mayAsk.open();
    orchestrator = await orchestrator.restart();
    expect(textOf((await rpc.untilState(id, TaskState.InputRequired)).status.message!)).toBe('Which colour?');

    await rpc.start('blue', { taskId: id });
    await until(async () => outputOf(await rpc.get(id)).includes('Painting it blue'));
    orchestrator = await orchestrator.restart();
    mayFinish.open();
    const { status, artifacts } = await rpc.untilState(id, TaskState.Completed);

    const textsOf = (name: string) => artifacts!.filter((artifact) => artifact.name === name).map(textOf);
    expect(textsOf('first')).toEqual(['Looking at the door. ']);
    expect(textsOf('first-2')).toEqual(['Painting it blue. Dry.']);
    expect(textsOf('second')).toEqual(['Adding up. ']);
    expect(textOf(status.message!)).toBe('second: The task ended as failed: No price list');
    expect(turns.sort()).toEqual(['paint 1', 'paint 2', 'price 1']);
  }, 120_000);
});

describe('the sample agent, the listener and the orchestrator together', () => {
  let listener: Program;
  let orchestrator: Program;
  const chat = async (body: object, more = {}) => {
    const headers = { 'content-type': 'application/json', ...more };
    return (
      await fetch(`${orchestrator.url}/chat`, { method: 'POST', headers, body: JSON.stringify(body) })
    ).json() as any;
  };

  beforeAll(async () => {
    const [agentPort, listenerPort] = [await freePort(), await freePort()];
    const agentUrl = `http://127.0.0.1:${agentPort}`;
    [, listener, orchestrator] = await Promise.all([
      start(SAMPLE_AGENT, { PORT: `${agentPort}` }),
      start(LISTENER, { PORT: `${listenerPort}`, AGENT_URL: agentUrl }, false),
      start(ORCHESTRATOR, {
        FIRST_AGENT_URL: agentUrl,
        FIRST_AGENT_SKILL: 'convert',
        SECOND_AGENT_URL: agentUrl,
        LISTENER_URL: `http://127.0.0.1:${listenerPort}/notify`,
      }),
    ]);
  });
  afterAll(cleanUp);

  it('chats with both agents, and the listener hears of the question and of the result', async () => {
    const message = '{"amount": 100, "from": "USD"}';
    const [first, second] = await chat({ message });
    expect(first).toMatchObject({ agent: 'first', state: 'input-required' });
    expect(second).toMatchObject({ agent: 'second', state: 'completed', text: message });
    await until(() => listener.output.includes(`Task ${first.taskId} needs attention: "Convert 100 USD to which`));

    await chat({ message: 'EUR', agent: 'first', taskId: first.taskId, wait: false });
    await until(() => listener.output.includes(`Task ${first.taskId} is completed`));
    expect(listener.output.match(/100 USD is [\d.]+ EUR/g)).toHaveLength(1);
  });

  it('takes no chat from a web page', async () => {
    expect(await chat({ message: 'Hello' }, { origin: 'http://site.test' })).toMatchObject({ statusCode: 403 });
  });

  it("reports one agent's refusal beside the other's answer", async () => {
    expect(await chat({ message: 'Hello' })).toMatchObject([
      { error: expect.stringMatching(/^first: Invalid parameters/) },
      { text: 'Hello' },
    ]);
    expect(await chat({ message: 'Hello', taskId: 'whose' })).toMatchObject({ statusCode: 400 });
  });
});
