import { TaskState } from '@a2a/protocol';
import assert from 'node:assert/strict';
import { message } from '../../test/support/index.js';
import { JsonRpcCaller } from '../callers/json-rpc.js';
import { medians, millisecondsOf, type Work } from '../measure.js';
import { BENCH_AGENT } from '../stage.js';
import { durableSending, streaming } from '../works.js';
import type { Suite } from './suite.js';

export const growth: Suite = async (stage, report) => {
  const agent = new JsonRpcCaller(await stage.agent({}, BENCH_AGENT));

  async function compare(
    title: string,
    size: number,
    workFor: (agent: JsonRpcCaller, size: number) => Work,
  ): Promise<void> {
    const [large, small] = [workFor(agent, size), workFor(agent, size / 10)];
    await large();
    const times = await medians({ large, small }, millisecondsOf, 5);
    report.ratio(title, 'ms', times.large, ['A tenth as many', times.small], { atMost: 12 });
  }

  report.section('Growth within one task');
  await compare('100,000 chunks in one artifact', 100_000, streaming);
  await compare('1,000 turns, with historyLength 0', 1000, talking);
  await compare('1,000 steps', 1000, durableSending);
};

function talking(agent: JsonRpcCaller, turns: number): Work {
  return async () => {
    let taskId: string | undefined;
    for (let turn = 0; turn < turns; turn++) {
      const { task } = await agent.send(
        message('More', { skill: 'talk', taskId, configuration: { historyLength: 0 } }),
      );
      assert.equal(task?.status.state, TaskState.InputRequired);
      taskId = task.id;
    }
  };
}
