import { randomBytes } from 'node:crypto';
import { cpSync } from 'node:fs';
import pg from 'pg';
import { givenServer } from './installed.js';
import { removeFolder, scratchFolder } from './scratch.js';

/** The user's server, or the cluster that the global setup started for this run. */
const sharedServer = givenServer('postgres');

/** The name or the folder of the database that the global setup migrated. */
const template = process.env.TEST_TEMPLATE;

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
  name: string;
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

/** An empty database, or a copy, on the shared Postgres server or on the one given. */
export async function createDatabase(serverUrl = sharedServer, copyOf = 'template1'): Promise<TestDatabase> {
  if (!serverUrl) throw new Error('This test needs Postgres: skip it unless hasPostgres');
  const name = `a2a_test_${randomBytes(8).toString('hex')}`;
  await query(serverUrl, `CREATE DATABASE ${name} TEMPLATE ${copyOf}`);
  const url = Object.assign(new URL(serverUrl), { pathname: name }).href;
  return {
    name,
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

/**
 * A migrated database with no tasks: on Postgres where there is one, and otherwise embedded. All are copies of one, and
 * so have the same installation id.
 */
export async function createStorage(): Promise<TestStorage> {
  if (hasPostgres) return createDatabase(sharedServer, template);
  const storage = createEmbeddedStorage();
  if (template) cpSync(template, storage.dataDir, { recursive: true });
  return storage;
}
