import { expect, it } from 'vitest';
import { createDatabase, hasPostgres, Program, RpcCaller, SAMPLE_AGENT, skipUnless, until } from '../support/index.js';

const REPORT = JSON.stringify({ expenses: [{ description: 'Train', amount: 45, currency: 'EUR' }] });

const countOf = async (agent: Program) => (await until(() => /reports in the queue: (\d+)/.exec(agent.output)))[1];

skipUnless(hasPostgres, it)("the sample agent counts the jobs of a skill's injected queue", async () => {
  const database = await createDatabase();
  let agent = await Program.start(SAMPLE_AGENT, { ...database.env, A2A_ROLE: 'api' });
  try {
    expect(await countOf(agent)).toBe('0');
    await new RpcCaller(agent.url).start(REPORT, { skill: 'expenses' });
    agent = await agent.restart('SIGTERM');
    expect(await countOf(agent)).toBe('1');
  } finally {
    await agent.kill();
    await database.remove();
  }
});
