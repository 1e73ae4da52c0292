import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request as post, type IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { message, type Program, type TestDatabase } from '../../test/support/index.js';
import { TOKEN } from '../callers/http.js';
import { envelope, JsonRpcCaller } from '../callers/json-rpc.js';
import { inParallel, millisecondsOf, times } from '../measure.js';
import { BENCH_AGENT, memoryOf } from '../stage.js';
import type { Suite } from './suite.js';

const OPEN_STREAMS = 10_000;
const SUBSCRIBERS = 1000;
const IDLE_SECONDS = 12;

export const streams: Suite = async (stage, report) => {
  const database = await stage.database();
  const program = await stage.agent(database.env, BENCH_AGENT);
  const agent = new JsonRpcCaller(program);
  const waitingTask = async (): Promise<string> => (await agent.send(message('', { skill: 'broadcast' }))).task!.id;
  const broadcast = (taskId: string, n: number, bytes: number): Promise<unknown> =>
    agent.send(message('Go', { taskId, metadata: { n, bytes } }));
  report.section('Streams');

  const shared = await waitingTask();
  const subscribers = await inParallel(SUBSCRIBERS, () => subscribe(program, shared));
  const fanOutMs = await millisecondsOf(async () => {
    const [counts] = await Promise.all([Promise.all(subscribers.map(chunksOf)), broadcast(shared, 1000, 10)]);
    assert.deepEqual(new Set(counts), new Set([1000]));
  });
  report.value('1,000 chunks to each of 1,000 subscribers, all checked', 'ms', fanOutMs);

  const large = await waitingTask();
  const stalled = await subscribe(program, large);
  const unburdened = await heldBytes(program);
  await broadcast(large, 50_000, 1000);
  report.value('Held for a subscriber who reads none of 50 MB', 'MB', ((await heldBytes(program)) - unburdened) / 1e6, {
    atMost: 8,
  });
  assert.equal(await chunksOf(stalled), 50_000);

  const ids: string[] = [];
  await times(OPEN_STREAMS, async () => ids.push(await waitingTask()));
  const quiet = await statementsPerSecond(database);
  const before = await memoryOf(program);
  const open: IncomingMessage[] = [];
  stage.onEnd(() => open.forEach((response) => response.destroy()));
  await times(OPEN_STREAMS, async () =>
    open.push((await subscribe(program, ids.pop()!)).on('error', () => {}).resume()),
  );
  const after = await memoryOf(program);
  const heap = after.heapUsed + after.external - before.heapUsed - before.external;
  report.value('Heap for each of 10,000 open streams', 'kB', heap / OPEN_STREAMS / 1000, { atMost: 40 });
  report.value('Resident memory for each', 'kB', (after.rss - before.rss) / OPEN_STREAMS / 1000, { atMost: 40 });
  report.ratio(
    'Database statements while they idle',
    'per s',
    await statementsPerSecond(database),
    ['With none open', quiet],
    { atMost: 1.5 },
  );
};

/** Resolves once the stream has opened. Nothing is read from it until the caller does so. */
async function subscribe({ url }: Program, id: string): Promise<IncomingMessage> {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${TOKEN}` };
  const request = post(url, { method: 'POST', headers, agent: false }).end(
    JSON.stringify(envelope('SubscribeToTask', { id })),
  );
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  assert.equal(response.headers['content-type'], 'text/event-stream');
  return response;
}

async function chunksOf(response: IncomingMessage): Promise<number> {
  return (
    Buffer.concat(await response.toArray())
      .toString()
      .split('"text":"x').length - 1
  );
}

async function heldBytes(program: Program): Promise<number> {
  const { heapUsed, external } = await memoryOf(program);
  return heapUsed + external;
}

/** Postgres reports a connection's counts up to ten seconds late, so earlier work is given time to be counted. */
async function statementsPerSecond(database: TestDatabase): Promise<number> {
  const countLater = async (): Promise<number> => {
    await sleep(IDLE_SECONDS * 1000);
    const sql = 'SELECT xact_commit::int AS commits FROM pg_stat_database WHERE datname = current_database()';
    return (await database.query<{ commits: number }>(sql))[0].commits;
  };
  const before = await countLater();
  return ((await countLater()) - before) / IDLE_SECONDS;
}
