import { LATEST_SCHEMA_VERSION, runMigrations } from 'bullmq';
import pg from 'pg';
import { DataSource, MigrationExecutor, type QueryRunner } from 'typeorm';
import { databaseOptions } from '../../options/database.options.js';
import type { DatabaseOptions } from '../../options/interfaces/database-options.interface.js';
import { checked } from '../../options/schema-types.js';
import { ENTITIES, MIGRATIONS } from '../schema.js';
import { reachServer } from './reach-server.js';
import type { SchemaNames } from './schema-names.js';
import type { PostgresServer } from './server.js';

/** @internal */
export function dataSourceFor({ config, schema }: PostgresServer, extra: pg.PoolConfig = {}): DataSource {
  return new DataSource({
    type: 'postgres',
    driver: pg,
    schema: schema.tasks,
    entities: ENTITIES,
    migrations: MIGRATIONS,
    migrationsTableName: 'migration',
    installExtensions: false,
    poolErrorHandler: () => {},
    // TypeORM gives a connection back to the pool after its query timed out. Only in pipeline mode does `pg` cut it.
    extra: { ...config, ...extra, pipeline: extra.query_timeout !== undefined },
  });
}

/** Runs the pending migrations of the task store and of the queues, and returns the names of the former. @internal */
export async function migrateServer(server: PostgresServer): Promise<string[]> {
  const { tasks, queues } = server.schema;
  const dataSource = await dataSourceFor(server).initialize();
  const runner = dataSource.createQueryRunner();
  try {
    await runner.startTransaction('READ COMMITTED');
    // A process that freezes from here on must not keep the others from booting.
    await runner.query("SET LOCAL idle_in_transaction_session_timeout = '30s'");
    // Replicas that boot together queue here, and all but the first find nothing left to do.
    await runner.query("SELECT pg_advisory_xact_lock(hashtext('nest-a2a migrations'))");
    if (await runner.hasSchema(tasks)) await assertNotForeign(runner, tasks);
    else await runner.createSchema(tasks);
    const executed = await new MigrationExecutor(dataSource, runner).executePendingMigrations();
    await runner.commitTransaction();
    await runMigrations((await runner.connect()) as pg.PoolClient, queues);
    return executed.map(({ name }) => name);
  } finally {
    await runner.release();
    await dataSource.destroy();
  }
}

async function assertNotForeign(runner: QueryRunner, schema: string): Promise<void> {
  const tables = (await runner.query('SELECT tablename::text AS name FROM pg_tables WHERE schemaname = $1', [
    schema,
  ])) as { name: string }[];
  if (tables.length === 0 || tables.some(({ name }) => name === 'installation')) return;
  throw new Error(
    `The schema "${schema}" has other tables, such as "${tables[0].name}". Set \`database.schema\` to a new name`,
  );
}

/** Only reads, so a replica that has nothing to migrate takes no lock and needs no right to change the schema. */
export async function isMigrated(dataSource: DataSource, { tasks, queues }: SchemaNames): Promise<boolean> {
  const [{ exist }] = await dataSource.query<[{ exist: boolean }]>(
    'SELECT to_regclass($1) IS NOT NULL AND to_regclass($2) IS NOT NULL AS exist',
    [`"${tasks}".migration`, `"${queues}".migration`],
  );
  if (!exist) return false;
  const [{ names, version }] = await dataSource.query<[{ names: string[]; version: number }]>(
    'SELECT ARRAY(SELECT name::text FROM a2a.migration) AS names, max(version) AS version FROM bullmq.migration',
  );
  return version >= LATEST_SCHEMA_VERSION && MIGRATIONS.every(({ name }) => names.includes(name));
}

/** Brings a database up to date as a deploy step, and returns the names of the migrations that it ran. */
export async function migrate(database: DatabaseOptions): Promise<string[]> {
  const server = await reachServer(checked(databaseOptions, database, 'database options'), []);
  try {
    return await migrateServer(server);
  } finally {
    await server.close();
  }
}
