import { describe, expect, it } from 'vitest';
import { migrate } from 'nest-a2a';
import { dataSourceFor } from '../../../libs/server/src/storage/database/migrate.js';
import { reachServer } from '../../../libs/server/src/storage/database/reach-server.js';
import { MIGRATIONS } from '../../../libs/server/src/storage/schema.js';
import { skill } from '../../support/app.js';
import { hasPostgres, outputOf, skipUnless } from '../../support/index.js';
import { withReplicas } from '../../support/fleet/backends.js';

const providers = [skill('echo', (text) => text, { durable: true })];
const names = MIGRATIONS.map(({ name }) => name);

skipUnless(hasPostgres, describe)('migrations', () => {
  it.concurrent('run once when replicas boot together', () =>
    withReplicas('postgres', async (replicas) => {
      const apps = await Promise.all([1, 2, 3, 4].map(() => replicas.start({ providers })));
      expect(await replicas.database.query('SELECT name FROM a2a.migration ORDER BY id')).toEqual(
        names.map((name) => ({ name })),
      );
      for (const { rpc } of apps) expect(outputOf(await rpc.send('hi'))).toBe('hi');
    }),
  );

  it.concurrent('can be turned off and run as a deploy step', () =>
    withReplicas('postgres', async (replicas) => {
      const { database } = replicas;
      const boot = () => replicas.start({ providers, options: { database: { url: database.url, migrate: false } } });
      await expect(boot()).rejects.toThrow('pending migrations');
      expect(await database.query("SELECT FROM pg_namespace WHERE nspname IN ('a2a', 'bullmq')")).toEqual([]);

      expect(await migrate(database.url)).toEqual(names);
      expect(await migrate(database.url)).toEqual([]);
      expect(outputOf(await (await boot()).rpc.send('hi'))).toBe('hi');

      // As after an upgrade of BullMQ.
      await database.query('DELETE FROM bullmq.migration WHERE version = (SELECT max(version) FROM bullmq.migration)');
      await expect(boot()).rejects.toThrow('pending migrations');
    }),
  );

  it.concurrent('leave the columns that the entities declare, and nothing outside their schemas', () =>
    withReplicas('postgres', async ({ database }) => {
      await migrate(database.url);
      const server = await reachServer({ url: database.url, schema: 'a2a', poolSize: 1, migrate: false }, []);
      const dataSource = await dataSourceFor(server).initialize();
      const declared = dataSource.entityMetadatas.flatMap(({ tableName, columns }) =>
        columns.map((column) =>
          [
            tableName,
            column.databaseName,
            dataSource.driver.normalizeType(column) + (column.isArray ? '[]' : ''),
            column.isNullable,
            column.isPrimary,
          ].join(' '),
        ),
      );
      await dataSource.destroy();

      const stored = await database.query<{ line: string }>(`
        SELECT concat_ws(' ', relname, attname, format_type(atttypid, NULL), (NOT attnotnull)::text, (attnum = ANY (conkey))::text) AS line
        FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
        WHERE relnamespace = 'a2a'::regnamespace AND attnum > 0 AND NOT attisdropped AND relname NOT IN ('migration', 'installation')`);
      expect(declared.sort()).toEqual(stored.map(({ line }) => line).sort());
      expect(await database.query("SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace")).toEqual(
        [],
      );
    }),
  );
});
