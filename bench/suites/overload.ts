import { randomUUID } from 'node:crypto';
import { message } from '../../test/support/index.js';
import { Crowd } from '../callers/crowd.js';
import { envelope, JsonRpcCaller } from '../callers/json-rpc.js';
import { median, p99, rateOf, type Work } from '../measure.js';
import { echoing, GREETING, streaming } from '../works.js';
import type { Suite } from './suite.js';

const SECONDS = Number(process.env.BENCH_OVERLOAD_SECONDS ?? 60);
/** Until then the process serves what it took while the overload could still have been a burst. */
const ONSET_MS = 10_000;
const CHUNKS = 3000;

interface Load {
  name: string;
  method: string;
  fields?: object;
  /** The same task, from one of `callers` who each wait for their reply. */
  work(agent: JsonRpcCaller): Work;
  callers: number;
}

const LOADS: Load[] = [
  { name: 'Tiny tasks', method: 'SendMessage', work: (agent) => echoing(agent), callers: 64 },
  {
    name: 'Streams of 3,000 chunks',
    method: 'SendStreamingMessage',
    fields: { skill: 'count', metadata: { n: CHUNKS } },
    work: (agent) => () => streaming(agent, CHUNKS)().then(() => 1),
    callers: 16,
  },
];

export const overload: Suite = async (stage, report) => {
  report.section('Three times what a process can do, for a minute');
  for (const load of LOADS) {
    const program = await stage.contained();
    const work = load.work(new JsonRpcCaller(program));
    const rates = [];
    for (let round = 0; round < 5; round++) rates.push(await rateOf(work, load.callers, 2));
    const peak = median(rates.slice(2));

    const crowd = new Crowd(program.port);
    await crowd.open(Math.min(Math.ceil(peak * 9), 4000));
    const [run, body] = [
      randomUUID(),
      JSON.stringify(envelope(load.method, message(GREETING, { ...load.fields, messageId: '#' }))),
    ];
    const outcomes = await crowd.offer(3 * peak, SECONDS, (index) => body.replace('#', `${run}-${index}`));
    crowd.close();
    await program.kill();

    const accepted = outcomes.filter(({ isRefused }) => !isRefused);
    const seconds = outcomes.reduce((last, { dueAt, latencyMs }) => Math.max(last, dueAt + latencyMs), 0) / 1000;
    report.ratio(`${load.name}, completed`, 'tasks/s', accepted.length / seconds, ['At its peak', peak], {
      atLeast: 0.8,
    });
    report.value(`${load.name}, p99 of those`, 'ms', p99(accepted.map(({ latencyMs }) => latencyMs)), { atMost: 2000 });
    const later = accepted.filter(({ dueAt }) => dueAt > ONSET_MS);
    report.value(`${load.name}, p99 after the first 10 s`, 'ms', p99(later.map(({ latencyMs }) => latencyMs)), {
      atMost: 2000,
    });
    report.value(
      `${load.name}, refused with 503 and Retry-After`,
      'per s',
      (outcomes.length - accepted.length) / seconds,
    );
  }
};
