import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { message } from '../../test/support/index.js';
import { envelope, JsonRpcCaller } from '../callers/json-rpc.js';
import { atRate, millisecondsOf } from '../measure.js';
import type { Suite } from './suite.js';

/** With the default limit of 10,000 running tasks, a process can serve 2,000 of these a second. */
const TASK_MS = 5000;
const CAPACITY = 2000;
const SECONDS = 20;

export const overload: Suite = async (stage, report) => {
  const agent = new JsonRpcCaller(await stage.agent());
  const options = { skill: 'count', metadata: { pauseMs: TASK_MS }, configuration: { returnImmediately: true } };

  /** The callers do not slow down when they are refused. */
  async function offer(perSecond: number): Promise<{ accepted: number; refused: number }> {
    const tally = { accepted: 0, refused: 0 };
    const elapsedMs = await millisecondsOf(() =>
      atRate(perSecond, SECONDS, async () => {
        const { status, retryAfter, body } = await agent.request('/', envelope('SendMessage', message('', options)));
        assert.ok(status === 503 ? retryAfter : body.includes('TASK_STATE_WORKING'), body);
        tally[status === 503 ? 'refused' : 'accepted']++;
      }),
    );
    await sleep(TASK_MS);
    return { accepted: (tally.accepted * 1000) / elapsedMs, refused: (tally.refused * 1000) / elapsedMs };
  }

  report.section('Overload');
  const [peak, doubled] = [await offer(CAPACITY), await offer(2 * CAPACITY)];
  report.ratio(
    '5-second tasks accepted, offered at twice the limit',
    'tasks/s',
    doubled.accepted,
    ['At the limit', peak.accepted],
    { atLeast: 0.8 },
  );
  report.value('Refused meanwhile, each with 503 and Retry-After', 'per s', doubled.refused, { atLeast: 1 });
};
