import { afterEach, describe, expect, it } from 'vitest';
import { TypeOrmModule } from '@nestjs/typeorm';
import { TaskState, textOf } from 'nest-a2a';
import { DataSource } from 'typeorm';
import { skill, startApp, type AppSetup } from '../../support/app.js';
import {
  createDatabase,
  createEmbeddedStorage,
  eventsOf,
  freePort,
  hasPostgres,
  outputOf,
  PROBE,
  Program,
  RpcCaller,
  skipUnless,
  type TestStorage,
} from '../../support/index.js';

const cleanUps: (() => Promise<unknown>)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

function kept<T extends TestStorage>(storage: T) {
  cleanUps.push(() => storage.remove());
  return storage;
}

async function start(setup: AppSetup) {
  const agent = await startApp({ providers: [skill('echo', (text) => text)], ...setup });
  cleanUps.push(() => agent.close());
  return agent;
}

async function startProbe({ env }: TestStorage) {
  const probe = await Program.start(PROBE, env);
  cleanUps.push(() => probe.kill());
  return { probe, rpc: new RpcCaller(probe.url) };
}

/** Kills the process in the middle of one task, with another finished and a third waiting. */
async function expectToSurviveKill(storage: TestStorage, { probe, rpc }: Awaited<ReturnType<typeof startProbe>>) {
  const finished = await rpc.send([{ text: 'nul \0 😀' }, { data: { z: 1, a: null } }]);
  const waiting = await rpc.send('a', { skill: 'ask' });
  const stream = await rpc.stream('go', { skill: 'count', metadata: { n: 100_000, pauseMs: 5 } });
  const shown = await stream.find(({ result }) => result.artifactUpdate?.artifact.parts[0].text === '2 ');
  await stream.close();
  await probe.kill();

  const { rpc: next } = await startProbe(storage);
  expect(await next.get(finished.id)).toEqual(finished);
  await next.send('b', { taskId: waiting.id });
  expect(outputOf(await next.send('c', { taskId: waiting.id }))).toBe('a b c');
  const interrupted = await next.untilState(shown.data.result.artifactUpdate!.taskId, TaskState.Failed);
  expect(textOf(interrupted.status.message!)).toContain('interrupted');
  expect(outputOf(interrupted)).toMatch(/^0 1 2 /);
  expect((await eventsOf(next.subscribe(interrupted.id, shown.id))).at(-1)?.statusUpdate?.status).toEqual(
    interrupted.status,
  );
}

describe('the embedded database', () => {
  it('refuses a second process, and keeps its tasks through a kill', async () => {
    const storage = kept(createEmbeddedStorage());
    const first = await startProbe(storage);
    await expect(Program.start(PROBE, storage.env)).rejects.toThrow('is open in another process');
    await expectToSurviveKill(storage, first);
  }, 120_000);
});

skipUnless(hasPostgres, describe)('Postgres', () => {
  it('keeps its tasks through a kill', async () => {
    const database = kept(await createDatabase());
    await expectToSurviveKill(database, await startProbe(database));
  });

  it("may be the host's DataSource, whose own tables and connections are left alone", async () => {
    const database = kept(await createDatabase());
    const imports = [TypeOrmModule.forRoot({ type: 'postgres', url: database.url, synchronize: true })];
    const { app, rpc } = await start({ imports, options: { database: 'host' } });
    const { id } = await rpc.send('hi');
    const host = app.get(DataSource);
    expect(await host.query('SELECT key FROM a2a.task')).toEqual([{ key: id }]);
    expect(await host.query("SELECT * FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
    expect(await host.query('SHOW enable_seqscan')).toEqual([{ enable_seqscan: 'on' }]);
  });

  it('must be chosen when the host has a DataSource, and the host must have the one that is chosen', async () => {
    const { url } = kept(await createDatabase());
    const imports = [TypeOrmModule.forRoot({ type: 'postgres', url })];
    await expect(start({ imports, options: { database: {} } })).rejects.toThrow(/has a DataSource.*'host'/);
    await expect(start({ options: { database: 'host' } })).rejects.toThrow('has 0 DataSources');
  });

  it('may be a DataSource that the host made itself', async () => {
    const database = kept(await createDatabase());
    const dataSource = new DataSource({ type: 'postgres', url: database.url });
    const { id } = await (await start({ options: { database: { dataSource } } })).rpc.send('hi');
    expect(await database.query('SELECT key FROM a2a.task')).toEqual([{ key: id }]);
  });

  it('shows a caller no SQL when a statement fails', async () => {
    const database = kept(await createDatabase());
    const { rpc } = await start({ storage: database });
    await database.query("ALTER TABLE a2a.task ADD CONSTRAINT spoiled CHECK (context_id <> 'bad')");
    const [bad, good] = await Promise.allSettled(['bad', 'good'].map((contextId) => rpc.send('hi', { contextId })));
    expect(good.status).toBe('fulfilled');
    expect(bad).toMatchObject({
      reason: { message: expect.stringMatching(/-32603: Internal error\. Reference: \S+$/) },
    });
  });
});

it('says where Postgres could not be reached, without its password', async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const failure = start({ options: { database: `postgres://user:secret@${address}/a` } });
  await expect(failure).rejects.toThrow(`Cannot connect to Postgres at ${address}`);
  await expect(failure).rejects.not.toThrow('secret');
});
