import { UsageError } from '../exit-code.js';
import { requirePackages } from '../server/packages.js';
import { print } from '../terminal/output.js';

export async function migrateDatabase(flags: { database?: string; config?: string }): Promise<void> {
  requirePackages('migrate', ['core']);
  const { migrate } = await import('nest-a2a');
  const { readConfig } = await import('../config/read-config.js');
  const { databaseOf } = await import('../server/module-options.js');
  const database = flags.database ?? databaseOf(flags.config ? await readConfig(flags.config) : {});
  if (!database) throw new UsageError('Name the database with --database, DATABASE_URL or --config');
  const names = await migrate(database);
  print(names.map((name) => `Ran ${name}\n`).join('') || 'The database is up to date\n');
}
