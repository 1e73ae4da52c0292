import { randomBytes } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { givenServer } from './installed.js';
import { removeFolder, scratchFolder } from './scratch.js';

/** The user's server, or the cluster that the global setup started for this run. */
const sharedServer = givenServer('postgres');

export const hasPostgres = Boolean(sharedServer);

/** Where one test keeps its tasks. Exactly one of `url` and `dataDir` is set. */
export interface TestStorage {
  url?: string;
  dataDir?: string;
  /** The same choice, as a program takes it. */
  env: Record<string, string>;
  remove(): Promise<unknown>;
}

export interface TestDatabase extends TestStorage {
  url: string;
  query<Row extends object = Record<string, unknown>>(sql: string, values?: unknown[]): Promise<Row[]>;
}

async function query<Row extends object>(url: string, sql: string, values?: unknown[]): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query<Row>(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** An empty database on the shared Postgres server, or on the one given. */
export async function createDatabase(serverUrl = sharedServer): Promise<TestDatabase> {
  if (!serverUrl) throw new Error('This test needs Postgres: skip it unless hasPostgres');
  const name = `a2a_test_${randomBytes(8).toString('hex')}`;
  await query(serverUrl, `CREATE DATABASE ${name}`);
  const url = Object.assign(new URL(serverUrl), { pathname: name }).href;
  return {
    url,
    env: { DATABASE_URL: url },
    query: (sql, values) => query(url, sql, values),
    remove: () => query(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`),
  };
}

export function createEmbeddedStorage(): TestStorage & { dataDir: string } {
  const dataDir = scratchFolder();
  return { dataDir, env: { A2A_DATA_DIR: dataDir }, remove: async () => removeFolder(dataDir) };
}

/** An embedded database with nothing in it. Making one takes seconds, and copying it does not. */
export async function makeEmbeddedTemplate(): Promise<string> {
  const { PGlite } = await import('@electric-sql/pglite');
  const folder = scratchFolder();
  await (await PGlite.create(join(folder, 'postgres'))).close();
  return folder;
}

/** An empty database: on Postgres where there is one, and otherwise embedded. */
export async function createStorage(): Promise<TestStorage> {
  if (hasPostgres) return createDatabase();
  const [storage, template] = [createEmbeddedStorage(), process.env.TEST_EMBEDDED_TEMPLATE];
  if (template) cpSync(template, storage.dataDir, { recursive: true });
  return storage;
}
