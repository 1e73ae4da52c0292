import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Injectable } from '@nestjs/common';
import { IsInt } from 'class-validator';
import { SkillError, TaskState, type TaskContext } from 'nest-a2a';
import { AgentTool } from 'nest-a2a/ai';
import { A2aClientModule } from 'nest-a2a/client';
import { z } from 'zod';
import { logs, skill, startApp, type TestApp } from '../support/app.js';
import { eventsOf, freePort, gate, outputOf, ScriptedModel, type RpcCaller } from '../support/index.js';
import { progressOf, scriptedSkill, statusText, toolNamesOf, toolResultsOf } from './fixtures.js';

class DoubleDto {
  @IsInt() n!: number;
}

const meeting = gate();

@Injectable()
class Workshop {
  @AgentTool({ description: 'Doubles', input: DoubleDto })
  double({ n }: DoubleDto) {
    return n * 2;
  }

  @AgentTool({ description: 'Throws' })
  explode() {
    throw new Error('postgres://user:hunter2@db');
  }

  @AgentTool({ description: 'Waits for open' })
  wait() {
    return meeting.opened;
  }

  @AgentTool({ name: 'open the gate!', description: 'Ends wait' })
  open() {
    meeting.open();
    return 'x'.repeat(500);
  }
}

const call = (name: string, input?: object | string) => ({ toolCalls: [{ name, input }] });
const remoteRuns: string[] = [];
const holding = gate<TaskContext>();

let model: ScriptedModel;
let remote: TestApp;
let agent: TestApp;
let ann: RpcCaller;

beforeAll(async () => {
  model = await ScriptedModel.start();
  process.env.OLLAMA_URL = model.ollamaUrl;
  const { ShopModule } = await import('./shop.module.js');
  remote = await startApp({
    providers: [
      skill('quote', (text) => ({ item: text, price: 7 }), { default: true, description: 'Gives prices' }),
      skill('refuse', () => Promise.reject(new SkillError('Sold out'))),
      skill('hold', (_text, task) => (holding.open(task), gate().opened)),
      skill('book', (text, task) => {
        remoteRuns.push(task.answer?.text ?? text);
        return task.turn < 3 ? task.inputRequired(`Question ${task.turn}`) : 'Booked';
      }),
    ],
  });
  const agents = { travel: `${remote.url}/a2a`, away: `http://127.0.0.1:${await freePort()}` };
  agent = await startApp({
    options: { auth: { bearer: { ann: 'ann-token', bob: 'bob-token' } } },
    imports: [ShopModule, A2aClientModule.forRoot({ agents, defaults: { retries: 0 } })],
    providers: [
      Workshop,
      scriptedSkill(model, 'work', {
        tools: [Workshop],
        maxModelCalls: 3,
        maxToolResultCharacters: 100,
        default: true,
      }),
      scriptedSkill(model, 'typed', { tools: [Workshop], output: z.object({ n: z.int() }) }),
      scriptedSkill(model, 'plain', { remoteAgents: ['travel', 'away'] }),
      scriptedSkill(model, 'durable', { remoteAgents: ['travel'], durable: true }),
    ],
  });
  ann = agent.rpc.as('ann-token');
});
afterAll(async () => {
  delete process.env.OLLAMA_URL;
  await agent.close();
  await Promise.all([remote.close(), model.close()]);
});

describe("a provider's methods as tools", () => {
  it('run for the caller, and show as progress', async () => {
    model.script({ text: 'Looking.', ...call('findOrder', { id: 'A-1' }) }, { text: 'It has shipped.' });
    const events = await eventsOf(ann.stream('Where is A-1?', { skill: 'support' }));
    expect(progressOf(events)).toEqual(['Using findOrder']);
    expect(outputOf(await ann.get(events[0].task!.id))).toBe('Looking.\n\nIt has shipped.');
    expect(model.requests[0].tools![1].function).toMatchObject({ name: 'findOrder', parameters: { required: ['id'] } });
    expect(toolResultsOf(model.requests[1])).toEqual(['{"id":"A-1","customer":"ann","status":"shipped"}']);

    model.script(call('findOrder', { id: 'A-1' }), { text: 'Sorry' });
    await agent.rpc.as('bob-token').send('Where is A-1?', { skill: 'support' });
    expect(toolResultsOf(model.requests[1])).toEqual(['Error: There is no order A-1']);
  });

  it.each([
    [call('double', { n: 21 }), /^42$/],
    [call('double', { n: 'many' }), /^Error: arguments\.n: n must be an integer/],
    [call('double', '{"n": 2'), /^Error: The arguments must be a JSON object/],
    [call('triple'), /^Error: No such tool\. The tools are: ask_user, double/],
    [call('constructor'), /^Error: No such tool/],
    [call('explode', ''), /^Error: The tool failed$/],
  ])('tell the model what came of a call (%#)', async (reply, result) => {
    model.script(reply, { text: 'Right' });
    expect(outputOf(await ann.send('Go'))).toBe('Right');
    expect(toolResultsOf(model.requests[1])).toEqual([expect.stringMatching(result)]);
  });

  it('leave what a tool threw in the log', async () => {
    model.script(call('explode'), { text: 'Right' });
    const { id } = await ann.send('Go');
    expect(logs.find((line) => line.includes(id))).toContain('hunter2');
  });

  it('run at once, under names that providers take, with long results cut', async () => {
    model.script({ toolCalls: [{ name: 'wait' }, { name: 'open_the_gate_' }] }, { text: 'Met' });
    await ann.send('Go');
    expect(toolResultsOf(model.requests[1])).toEqual(['Done', `${'x'.repeat(100)}\n[400 more characters left out]`]);
  });

  it('run before a question that comes with them', async () => {
    const toolCalls = [
      { name: 'ask_user', input: { question: 'More?' } },
      { name: 'double', input: { n: 1 } },
    ];
    model.script({ toolCalls }, { text: 'Fine' });
    expect(outputOf(await ann.send('No', { taskId: (await ann.send('Go')).id }))).toBe('Fine');
    expect(toolResultsOf(model.requests[1])).toEqual(['2', 'No']);
  });

  it('stop at the limit of model calls', async () => {
    model.script(...Array.from({ length: 9 }, () => call('double', { n: 1 })));
    expect(statusText(await ann.send('Go'))).toBe('The model scripted went on calling tools when it had to answer');
    expect(model.requests.map((request) => request.tool_choice)).toEqual(['auto', 'auto', 'none']);
  });

  it('are free of the output format until the answer needs it', async () => {
    model.script(call('double', { n: 2 }), { text: 'It is four' }, { text: '{"n":4}' });
    expect((await ann.send('Go', { skill: 'typed' })).artifacts).toMatchObject([{ parts: [{ data: { n: 4 } }] }]);
    expect(model.requests.map((request) => 'response_format' in request)).toEqual([false, false, true]);
  });

  it.each([
    [{ tools: [DoubleDto] }, 'DoubleDto is listed in tools, but has no @AgentTool method'],
    [{ remoteAgents: ['travel'] }, 'A2aClientModule, which the application does not import'],
    [{ model: { provider: 'openai-compatible' as const, name: 'x' } }, 'model.baseUrl: is required'],
    [{ attempts: 2 }, 'attempts: needs durable: true'],
  ])('stop the boot when they are declared wrongly (%#)', async (options, message) => {
    await expect(startApp({ providers: [DoubleDto, scriptedSkill(model, 'bad', options)] })).rejects.toThrow(message);
  });
});

describe('remote agents as tools', () => {
  it('are described by their cards, and give their result to the model', async () => {
    model.script(call('travel', { message: 'Oslo' }), { text: 'It costs 7' });
    expect(outputOf(await ann.send('Price?', { skill: 'plain' }))).toBe('It costs 7');
    expect(toolNamesOf(model.requests[0])).toEqual(['ask_user', 'travel', 'away']);
    expect(model.requests[0].tools![1].function.description).toContain('- quote: Gives prices');
    expect(toolResultsOf(model.requests[1])).toEqual(['{"item":"Oslo","price":7}']);
  });

  it('tell the model when they fail or are away', async () => {
    const toolCalls = [
      { name: 'travel', input: { message: 'Go', skill: 'refuse' } },
      { name: 'away', input: { message: 'Go' } },
    ];
    model.script({ toolCalls }, { text: 'Sorry' });
    await ann.send('Go', { skill: 'plain' });
    expect(toolResultsOf(model.requests[1])).toEqual([
      expect.stringContaining('Sold out'),
      'Error: The agent away is unavailable',
    ]);
  });

  it.each(['plain', 'durable'])('take answers from the model, also in a later turn (%s)', async (skill) => {
    remoteRuns.length = 0;
    model.script(
      call('travel', { message: 'A trip', skill: 'book' }),
      call('travel', { message: 'Oslo' }),
      call('ask_user', { question: 'When?' }),
      call('travel', { message: 'In May' }),
      { text: 'All set' },
    );
    const { id } = await ann.send('Book', { skill });
    expect(outputOf(await ann.send('May', { taskId: id }))).toBe('All set');
    expect(remoteRuns).toEqual(['A trip', 'Oslo', 'In May']);
    const asks = (question: string) => expect.stringContaining(`The agent asks: ${question}`);
    expect(toolResultsOf(model.requests[4])).toEqual([asks('Question 1'), asks('Question 2'), 'May', 'Booked']);
  });

  it('are canceled with the task', async () => {
    model.script(call('travel', { message: 'Wait', skill: 'hold' }));
    const { id } = await ann.start('Go', { skill: 'plain' });
    const held = await holding.opened;
    await ann.cancel(id);
    await remote.rpc.untilState(held.id, TaskState.Canceled);
  });
});
