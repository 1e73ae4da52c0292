import { UsageError } from '../exit-code.js';
import { requirePackages } from '../server/packages.js';
import { print } from '../terminal/output.js';

export async function migrateDatabase(flags: { database?: string; schema?: string; config?: string }): Promise<void> {
  requirePackages('migrate', ['core']);
  const { migrate } = await import('nest-a2a');
  const { databaseOptions } = await import('@a2a/server');
  const { readConfig } = await import('../config/read-config.js');
  const { databaseOf } = await import('../server/module-options.js');
  const configured = databaseOf(flags.config ? await readConfig(flags.config) : {});
  const options = typeof configured === 'string' ? databaseOptions.parse(configured) : configured;
  const server = flags.database ? { url: flags.database } : options;
  if (!server?.url && !options?.embedded && !options?.dataSource)
    throw new UsageError('Name the database with --database, DATABASE_URL or --config');
  const names = await migrate({ ...server, schema: flags.schema ?? options?.schema });
  print(names.map((name) => `Ran ${name}\n`).join('') || 'The database is up to date\n');
}
