import { createServer } from 'node:http';
import { listenOnLoopback, LOOPBACK, message } from '../../test/support/index.js';
import { JsonRpcCaller } from '../callers/json-rpc.js';
import { atRate, type Work } from '../measure.js';
import { memoryOf } from '../stage.js';
import { durableSending, echoing, GREETING, streaming } from '../works.js';
import type { Suite } from './suite.js';

const MINUTES = 10;
const TASKS_PER_SECOND = 100;
const RETENTION = { A2A_RETAIN_ENDED_MS: '20000', A2A_RETAIN_WAITING_MS: '10000', A2A_RETAIN_EVENTS_MS: '10000' };

const DATABASE_USE = `
  SELECT
    (SELECT count(*)::int FROM pg_stat_activity WHERE datname = current_database()) AS connections,
    (SELECT sum(pg_total_relation_size(relid))::float8 / 1e6 FROM pg_stat_user_tables) AS tables`;

type Sample = Record<'heap' | 'connections' | 'tables', number>;

export const soak: Suite = async (stage, report) => {
  const database = await stage.database();
  const program = await stage.agent({ ...database.env, ...RETENTION, A2A_PUSH_ALLOW: LOOPBACK });
  const webhook = createServer((request, response) => void request.resume().on('end', () => response.end()));
  const url = `http://${LOOPBACK}:${await listenOnLoopback(webhook)}/`;
  stage.onEnd(() => webhook.close().closeAllConnections());

  const mix = mixOf(new JsonRpcCaller(program), url);
  const samples: Sample[] = [];
  let next = 0;
  for (let minute = 0; minute < MINUTES; minute++) {
    await atRate(TASKS_PER_SECOND, 60, () => mix[next++ % mix.length]());
    const [use] = await database.query<Omit<Sample, 'heap'>>(DATABASE_USE);
    samples.push({ ...use, heap: (await memoryOf(program)).heapUsed / 1e6 });
  }

  report.section(`${MINUTES} minutes of mixed load at ${TASKS_PER_SECOND} tasks/s, with retention on`);
  const rows = [
    ['heap', 'Heap', 'MB'],
    ['connections', 'Connections', ''],
    ['tables', 'Tables and indexes', 'MB'],
  ] as const;
  for (const [field, title, unit] of rows) {
    const peak = (from: number, to?: number): number =>
      Math.max(...samples.slice(from, to).map((sample) => sample[field]));
    // Tables stop growing once autovacuum has been round a few times.
    report.ratio(`${title}, most in minutes 8 to 10`, unit, peak(7), ['In minutes 3 to 5', peak(2, 5)], {
      atMost: 1.2,
    });
  }
};

function mixOf(agent: JsonRpcCaller, url: string): Work[] {
  const ask = async (): Promise<string> => (await agent.send(message(GREETING, { skill: 'ask' }))).task!.id;
  const others = [
    () => agent.send(message(GREETING, { configuration: { taskPushNotificationConfig: { url } } })),
    async () => agent.call('CancelTask', { id: await ask() }),
    // Answered once and then abandoned.
    async () => agent.send(message(GREETING, { taskId: await ask() })),
  ];
  const unchecked = others.map(
    (work): Work =>
      () =>
        work().then(() => {}),
  );
  return [echoing(agent), streaming(agent, 50), durableSending(agent, 2), ...unchecked];
}
