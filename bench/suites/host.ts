import assert from 'node:assert/strict';
import type { Environment, Program } from '../../test/support/index.js';
import { HttpCaller } from '../callers/http.js';
import { JsonRpcCaller } from '../callers/json-rpc.js';
import { compareRates, medians, millisecondsOf, type Work } from '../measure.js';
import { memoryOf } from '../stage.js';
import { echoing } from '../works.js';
import type { Suite } from './suite.js';

const HOST_SERVICE = 'dist/bench/peers/host-service.js';
const WITHOUT = 'Without the module';

export const host: Suite = async (stage, report) => {
  report.section('In an existing service');
  const { env } = await stage.database();
  const [bare, added] = [await stage.program(HOST_SERVICE), await stage.program(HOST_SERVICE, env)];
  const [bareMb, addedMb] = (await Promise.all([bare, added].map(memoryOf))).map(({ rss }) => rss / 1e6);
  report.ratio('Idle memory on Postgres, resident', 'MB', addedMb, [WITHOUT, bareMb]);

  async function bootMs(environment: Environment): Promise<number> {
    let program!: Program;
    const time = await millisecondsOf(async () => (program = await stage.program(HOST_SERVICE, environment)));
    await program.kill();
    return time;
  }
  const boots = await medians({ bare: {}, added: env }, bootMs);
  report.ratio('Boot on a migrated database', 'ms', boots.added, [WITHOUT, boots.bare]);

  // A difference of 3% takes many rounds to see.
  const own = await compareRates({ bare: ordering(bare), added: ordering(added) }, { callers: 64, rounds: 15 });
  report.ratio("The service's own POST route, 64 callers", 'per s', own.added, [WITHOUT, own.bare], { atLeast: 0.97 });

  const adapters = await Promise.all([stage.agent(), stage.agent({ PROBE_ADAPTER: 'fastify' })]);
  const [express, fastify] = adapters.map((program) => echoing(new JsonRpcCaller(program)));
  const sends = await compareRates({ express, fastify }, { callers: 64 });
  report.ratio('Blocking send on Fastify, 64 callers', 'tasks/s', sends.fastify, ['On Express', sends.express]);
};

function ordering(program: Program): Work {
  const service = new HttpCaller(program);
  return async () => assert.equal((await service.request('/orders', { item: 7 })).body, '{"item":7}');
}
