import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { message, until, type Environment } from '../../test/support/index.js';
import { SECOND_TOKEN } from '../callers/http.js';
import { envelope, JsonRpcCaller } from '../callers/json-rpc.js';
import { atRate, inParallel, millisecondsOf, p99, times } from '../measure.js';
import type { Report } from '../report.js';
import { BENCH_AGENT, peakMemoryOf, type Stage } from '../stage.js';
import { echoing } from '../works.js';
import type { Suite } from './suite.js';

const BACKLOG = 50_000;
const QUIET_SECONDS = 60;

export const fairness: Suite = async (stage, report) => {
  report.section('Beside a greedy caller');
  await besideLargeSends(stage, report);
  await behindBacklog(stage, report, 'Postgres', {});
  await behindBacklog(stage, report, 'Redis', (await stage.redis()).env);
};

async function besideLargeSends(stage: Stage, report: Report): Promise<void> {
  const program = await stage.contained();
  const [greedy, other] = [new JsonRpcCaller(program), new JsonRpcCaller(program, '1.0', SECOND_TOKEN)];
  const echo = echoing(other);
  await times(2000, echo);
  // As bytes, and with the replies dropped, so that this process's own delays stay out of the figure.
  const body = Buffer.from(
    JSON.stringify(envelope('SendMessage', message('x'.repeat(15 * 2 ** 20), { messageId: '########' }))),
  );
  const [idAt, latencies] = [body.indexOf('########'), [] as number[]];
  let [sent, isOver] = [0, false];
  const large = inParallel(8, async () => {
    for (const own = Buffer.from(body); !isOver;) {
      own.write(`${sent++}`.padStart(8, '0'), idAt);
      const { status } = await greedy.request('/', own, () => {});
      assert.ok(status === 200 || status === 503, `HTTP ${status}`);
    }
  });
  await atRate(50, 20, async () => latencies.push(await millisecondsOf(echo)));
  isOver = true;
  await large;
  report.value("A second caller's echo beside eight 15 MiB sends, p99", 'ms', p99(latencies), { atMost: 500 });
  report.value('Resident memory meanwhile, at most', 'MiB', await peakMemoryOf(program), { atMost: 1024 });
  await program.kill();
}

async function behindBacklog(stage: Stage, report: Report, backend: string, queues: Environment): Promise<void> {
  const database = await stage.database();
  const api = await stage.contained({ ...database.env, ...queues, A2A_ROLE: 'api' }, BENCH_AGENT);
  const [greedy, other] = [new JsonRpcCaller(api), new JsonRpcCaller(api, '1.0', SECOND_TOKEN)];
  const enqueue = (caller: JsonRpcCaller): Promise<unknown> =>
    caller.send(message('', { skill: 'slow', configuration: { returnImmediately: true } }));
  await times(BACKLOG, () => enqueue(greedy));

  const walBytes = async (): Promise<number> =>
    (await database.query<{ bytes: number }>("SELECT (pg_current_wal_insert_lsn() - '0/0')::float8 AS bytes"))[0].bytes;
  // Postgres's own tidying after the inserts is not the backlog's cost.
  await database.query('VACUUM ANALYZE');
  await sleep(10_000);
  const before = await walBytes();
  await sleep(QUIET_SECONDS * 1000);
  const title = `50,000 tasks queued on ${backend}`;
  report.value(`${title}, WAL with no worker`, 'MB a minute', ((await walBytes()) - before) / 1e6, { atMost: 2 });

  const worker = await stage.contained({ ...database.env, ...queues, A2A_ROLE: 'worker' }, BENCH_AGENT);
  const begun = (): string[] => [...worker.output.matchAll(/^began for (\w+)$/gm)].map(([, caller]) => caller);
  await until(() => begun().length >= 10);
  await enqueue(other);
  const ahead = begun().length;
  await until(() => begun().includes('second'));
  const overtaken = Math.max(0, begun().indexOf('second') - ahead);
  report.value(`${title}, those that begin before a second caller's`, 'tasks', overtaken, { atMost: 1 });
  await Promise.all([api.kill(), worker.kill()]);
  await database.remove();
}
