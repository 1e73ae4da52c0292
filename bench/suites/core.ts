import { JsonRpcCaller } from '../callers/json-rpc.js';
import { compareRates, type Work } from '../measure.js';
import { echoing, getting, storeTasks, streaming } from '../works.js';
import { SDK, type Suite } from './suite.js';

export const core: Suite = async (stage, report) => {
  const programs = await Promise.all([stage.contained(), stage.sdkOnPostgres(), stage.sdkInMemory()]);
  const agents = programs.map((program) => new JsonRpcCaller(program));

  async function compare(
    title: string,
    unit: string,
    callers: number,
    workFor: (agent: JsonRpcCaller) => Work | Promise<Work>,
    atLeast: number,
    inMemoryAtLeast?: number,
  ): Promise<void> {
    const [ours, postgres, memory] = await Promise.all(agents.map(async (agent) => workFor(agent)));
    const rates = await compareRates(
      { ours, postgres, memory },
      { callers, rounds: callers === 64 ? 7 : undefined, afterWarmUp: stage.analyze },
    );
    const inMemoryTarget = inMemoryAtLeast === undefined ? undefined : { atLeast: inMemoryAtLeast };
    report.ratio(title, unit, rates.ours, [SDK, rates.postgres], { atLeast });
    report.ratio(title, unit, rates.ours, ['SDK in memory', rates.memory], inMemoryTarget);
  }

  report.section('Beside the official SDK');
  await compare('Blocking send, 64 callers', 'tasks/s', 64, echoing, 6, 1);
  await compare('Blocking send, 1 caller', 'tasks/s', 1, echoing, 2);
  await compare('32 streams of 200 chunks', 'chunks/s', 32, (agent) => streaming(agent, 200), 20);
  await compare('1 stream of 2,000 chunks', 'chunks/s', 1, (agent) => streaming(agent, 2000), 30);
  await compare(
    'GetTask, 64 callers',
    'reads/s',
    64,
    async (agent) => getting(agent, await storeTasks(agent, 1000)),
    3,
  );
};
