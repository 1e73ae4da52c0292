import { createPostgresBackend, withBackend } from 'bullmq';
import { randomUUID } from 'node:crypto';
import { gate, message, type Gate } from '../../test/support/index.js';
import { envelope, JsonRpcCaller } from '../callers/json-rpc.js';
import { compareRates, median, medians, type Work } from '../measure.js';
import { BENCH_AGENT, type Stage } from '../stage.js';
import { durableSending, echoing } from '../works.js';
import { SDK, type Suite } from './suite.js';

export const durable: Suite = async (stage, report) => {
  report.section('Durable tasks and replicas');
  const redis = await stage.redis();
  const programs = await Promise.all([stage.agent(redis.env), stage.agent(), stage.sdkOnPostgres()]);
  const [onRedis, onPostgres, sdk] = programs.map((program) => new JsonRpcCaller(program));
  const rates = await compareRates(
    {
      redis: durableSending(onRedis),
      postgres: durableSending(onPostgres),
      sdk: echoing(sdk),
      bare: await bareJobs(stage),
    },
    { callers: 64, afterWarmUp: stage.analyze },
  );
  const title = 'Durable one-step blocking send, 64 callers, queued on';
  report.ratio(`${title} Redis`, 'tasks/s', rates.redis, [SDK, rates.sdk], { atLeast: 1.5 });
  report.ratio(`${title} Postgres`, 'tasks/s', rates.postgres, [SDK, rates.sdk]);
  report.ratio(`${title} Postgres`, 'tasks/s', rates.postgres, ['Bare BullMQ on Postgres', rates.bare]);

  const { env } = await stage.database();
  const replicas = await Promise.all([stage.agent(env, BENCH_AGENT), stage.agent(env, BENCH_AGENT)]);
  const [same, other] = replicas.map((program) => new JsonRpcCaller(program));
  const delays = await medians({ same, other }, (subscriber) => eventDelay(same, subscriber));
  report.ratio('From a yield to a subscriber on another replica', 'ms', delays.other, ['Same replica', delays.same], {
    atMost: 3,
  });
};

/** Jobs that do nothing, each added singly and awaited, with no HTTP and no task. */
async function bareJobs(stage: Stage): Promise<Work> {
  const { Queue, Worker } = withBackend(createPostgresBackend);
  const connection = { connectionString: (await stage.database()).url, migrate: true };
  const queue = new Queue('bare', { connection, defaultJobOptions: { removeOnComplete: true } });
  await queue.waitUntilReady();
  const waiting = new Map<string, Gate>();
  const worker = new Worker('bare', async ({ name }) => waiting.get(name)?.open(), { connection, concurrency: 100 });
  stage.onEnd(() => Promise.all([worker.close(true), queue.close()]));
  return async () => {
    const [name, ran] = [randomUUID(), gate()];
    waiting.set(name, ran);
    await Promise.all([queue.add(name, {}), ran.opened]);
    waiting.delete(name);
  };
}

async function eventDelay(runner: JsonRpcCaller, subscriber: JsonRpcCaller): Promise<number> {
  const { task } = await runner.send(
    message('', { skill: 'clock', metadata: { n: 200 }, configuration: { returnImmediately: true } }),
  );
  const delays: number[] = [];
  await subscriber.request('/', envelope('SubscribeToTask', { id: task!.id }), (chunk) => {
    const now = process.hrtime.bigint();
    for (const [, made] of chunk.toString().matchAll(/at (\d+);/g)) delays.push(Number(now - BigInt(made)) / 1e6);
  });
  return median(delays);
}
