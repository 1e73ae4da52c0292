import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { TaskState } from 'nest-a2a';
import {
  canStartRedis,
  createDatabase,
  hasPostgres,
  outputOf,
  PROBE,
  Program,
  RedisServer,
  RpcCaller,
  skipUnless,
  until,
  type Environment,
  type TestDatabase,
} from '../../support/index.js';
import { answering, idOf, notifying, Receivers, toldOf } from './receiver.js';
import { counted } from './skills.js';

skipUnless(hasPostgres, describe)('webhooks across processes', () => {
  const receivers = new Receivers();
  const programs: Program[] = [];
  let database: TestDatabase;

  async function start(env: Environment = {}) {
    const program = await Program.start(PROBE, { ...database.env, A2A_PUSH_ALLOW: '127.0.0.1', ...env });
    programs.push(program);
    return { program, rpc: new RpcCaller(program.url) };
  }

  beforeEach(async () => {
    database = await createDatabase();
  });
  afterEach(async () => {
    await Promise.all(programs.splice(0).map((program) => program.kill()));
    await Promise.all([receivers.close(), database.remove()]);
  });

  it('repeat the very notification that was on its way at kill -9, although more chunks have come since', async () => {
    const isChunk = ({ body }: { body: string }) => body.includes('artifactUpdate');
    const webhook = await receivers.start((delivery, response) => isChunk(delivery) || response.end());
    const first = await start();
    const { id } = await first.rpc.send('hi', {
      skill: 'count',
      metadata: { n: 40, pauseMs: 25 },
      ...notifying(webhook),
    });
    const unanswered = await webhook.received(isChunk);
    await first.program.kill();
    webhook.respond = answering(200);

    await start({ A2A_ROLE: 'worker' });
    expect(await toldOf(webhook, TaskState.Completed)).toMatchObject({ id });
    expect(outputOf(await toldOf(webhook, TaskState.Completed))).toBe(counted(40));
    const repeats = webhook.deliveries.filter((delivery) => idOf(delivery) === idOf(unanswered));
    expect(repeats.map(({ body }) => body)).toEqual([unanswered.body, unanswered.body]);
  });

  skipUnless(canStartRedis, it)('are sent by workers alone, and outlast a Redis that loses its data', async () => {
    const [redis, webhook] = await Promise.all([RedisServer.create(), receivers.start()]);
    try {
      const api = await start({ ...redis.env, A2A_ROLE: 'api' });
      await api.rpc.send('hello', notifying(webhook));
      await redis.crash();
      await redis.start();
      expect(webhook.deliveries).toEqual([]);
      await start({ ...redis.env, A2A_ROLE: 'worker' });
      expect(outputOf(await toldOf(webhook, TaskState.Completed))).toBe('hello');

      const ofJob = await receivers.start();
      await api.rpc.start('hi', { skill: 'job', metadata: { n: 20, pauseMs: 5 }, ...notifying(ofJob) });
      expect(outputOf(await toldOf(ofJob, TaskState.Completed))).toBe(counted(20));
    } finally {
      await redis.remove();
    }
  });

  it('are taken up again by a process that holds one without knowing it', async () => {
    const [{ rpc }, webhook] = await Promise.all([start(), receivers.start()]);
    const { id } = await rpc.send('hi', { skill: 'ask', ...notifying(webhook) });
    await toldOf(webhook, TaskState.InputRequired);
    // What a claim leaves behind when it commits and its answer is lost.
    const claim = `
      UPDATE a2a.webhook SET epoch = epoch + 1, process_id = (SELECT id FROM a2a.process)
      WHERE process_id IS NULL RETURNING key`;
    await until(async () => (await database.query(claim)).length);
    await rpc.cancel(id);
    expect(await toldOf(webhook, TaskState.Canceled)).toMatchObject({ id });
  });
});
