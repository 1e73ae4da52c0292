import { afterEach, describe, expect, it } from 'vitest';
import { A2aService, type A2aModuleOptions } from 'nest-a2a';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { withReplicas } from '../../support/fleet/backends.js';
import { skill, startApp } from '../../support/app.js';
import {
  hasPgBouncer,
  hasPostgres,
  outputOf,
  skipUnless,
  startPgBouncer,
  type TestDatabase,
} from '../../support/index.js';

const ARRAY_OIDS = [1000, 1007, 1009, 1016, 2951];
const OIDS = [...Object.values(pg.types.builtins), ...ARRAY_OIDS];
const usualParsers = OIDS.map((oid) => pg.types.getTypeParser(oid));
const usualDefaults = { ...pg.defaults };

const spoil = (text: unknown) => ({ spoilt: text });

function restore() {
  OIDS.forEach((oid, index) => pg.types.setTypeParser(oid, usualParsers[index]));
  const { binary, options, statement_timeout, query_timeout } = usualDefaults;
  Object.assign(pg.defaults, { binary, options, statement_timeout, query_timeout });
}

async function expectToWork(database: A2aModuleOptions['database']) {
  const providers = [skill('job', (text, task) => task.step('copy', () => text), { durable: true })];
  const { app, rpc, close } = await startApp({ providers, options: { database, singleUser: true } });
  try {
    const tasks = await Promise.all(['one', 'two', 'three'].map((text) => rpc.send(text)));
    expect(tasks.map(outputOf)).toEqual(['one', 'two', 'three']);
    for (const task of tasks) expect(await rpc.get(task.id)).toEqual(task);
    const host = app.get(A2aService).asHost();
    const first = await host.list({ pageSize: 2 });
    const second = await host.list({ pageSize: 2, pageToken: first.nextPageToken });
    expect([first.totalSize, second.tasks.length]).toEqual([3, 1]);
    await app.get(A2aService).rotateSigningKeys();
  } finally {
    await close();
  }
}

function spoilPg() {
  for (const oid of OIDS) pg.types.setTypeParser(oid, spoil);
  const defaults = {
    binary: true,
    options: '-c default_transaction_read_only=on',
    statement_timeout: 1,
    query_timeout: 1,
  };
  Object.assign(pg.defaults, defaults);
  return defaults;
}

async function setUnusualSessions(database: TestDatabase) {
  const name = new URL(database.url).pathname.slice(1);
  const settings = [
    "DateStyle = 'SQL, DMY'",
    "TimeZone = 'Asia/Kathmandu'",
    "search_path = ''",
    "default_transaction_isolation = 'serializable'",
  ];
  await database.query(settings.map((setting) => `ALTER DATABASE ${name} SET ${setting};`).join(''));
}

afterEach(restore);

it("the host's type parsers and defaults do not reach the embedded database", () => {
  spoilPg();
  return expectToWork({ embedded: 'memory://' });
});

skipUnless(hasPostgres, describe)('the store is not affected by', () => {
  it("the host's type parsers and defaults, which stay as they are", () =>
    withReplicas('postgres', async ({ database }) => {
      const defaults = spoilPg();
      try {
        await expectToWork(database.url);
        expect(pg.defaults).toMatchObject(defaults);
        expect(pg.types.getTypeParser(pg.types.builtins.TIMESTAMPTZ)).toBe(spoil);
      } finally {
        restore();
      }
    }));

  it("the session options of the host's DataSource", () =>
    withReplicas('postgres', ({ database }) => {
      const extra = { types: { getTypeParser: () => spoil }, binary: true, statement_timeout: 1 };
      return expectToWork({ dataSource: new DataSource({ type: 'postgres', url: database.url, extra }) });
    }));

  it("a database's own date style, time zone, search path and isolation level", () =>
    withReplicas('postgres', async ({ database }) => {
      await setUnusualSessions(database);
      await expectToWork(database.url);
    }));

  skipUnless(hasPgBouncer, it)('those settings behind PgBouncer, whose other clients keep them', () =>
    withReplicas('postgres', async ({ database }) => {
      await setUnusualSessions(database);
      const pooler = await startPgBouncer(database.url);
      const other = new pg.Client(pooler.url);
      try {
        await expectToWork(pooler.url);
        await other.connect();
        expect((await other.query('SHOW DateStyle')).rows).toEqual([{ DateStyle: 'SQL, DMY' }]);
      } finally {
        await other.end();
        await pooler.remove();
      }
    }),
  );
});
