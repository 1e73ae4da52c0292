import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { streamText } from 'ai';
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { message } from '../../test/support/index.js';
import { TOKEN } from '../../test/support/scripted-model.js';
import { JsonRpcCaller } from '../callers/json-rpc.js';
import { compareRates, medians, millisecondsOf } from '../measure.js';
import { BENCH_AGENT } from '../stage.js';
import { assertStreamed, GREETING } from '../works.js';
import type { Suite } from './suite.js';

const MODEL_SERVER = 'dist/bench/peers/model-server.js';
const CLI = 'dist/apps/cli/src/main.js';
const TOKENS = 2000;

export const ai: Suite = async (stage, report) => {
  const server = await stage.program(MODEL_SERVER, { TOKENS: `${TOKENS}` });
  const baseURL = server.output.trim();
  const program = await stage.agent({ MODEL_URL: baseURL }, BENCH_AGENT);
  const [agent, model] = [
    new JsonRpcCaller(program),
    createOpenAICompatible({ name: 'scripted', baseURL })('scripted'),
  ];
  const reply = TOKEN.repeat(TOKENS);

  async function skill(): Promise<number> {
    assertStreamed(await agent.stream(message(GREETING, { skill: 'llm' })), reply);
    return TOKENS;
  }

  async function direct(): Promise<number> {
    let text = '';
    for await (const token of streamText({ model, prompt: GREETING }).textStream) text += token;
    assert.ok(text === reply);
    return TOKENS;
  }

  report.section('LLM skills and the command line');
  for (const callers of [1, 16]) {
    const rates = await compareRates({ skill, direct }, { callers });
    report.ratio(
      `Replies of 2,000 tokens, ${callers} at a time`,
      'tokens/s',
      rates.skill,
      ['The AI SDK directly', rates.direct],
      { atLeast: 0.7 },
    );
  }

  const commands = { empty: ['--eval', ''], help: [CLI, '--help'], card: [CLI, 'card', '--url', program.url] };
  const starts = await medians(
    commands,
    (args) => millisecondsOf(() => promisify(execFile)(process.execPath, args)),
    21,
  );
  report.ratio('`nest-a2a --help`', 'ms', starts.help, ['An empty Node process', starts.empty], { atMost: 4 });
  report.ratio('`nest-a2a card`', 'ms', starts.card, ['An empty Node process', starts.empty], { atMost: 4 });
};
