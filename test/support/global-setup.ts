import { migrate } from '../../libs/server/src/storage/database/migrate.js';
import { prepareForBundles } from './bundles.js';
import { createDatabase } from './database.js';
import { givenServer, installed, OPTIONAL_PROGRAMS, requiredPrograms, type OptionalProgram } from './installed.js';
import { canStartPostgres, PostgresCluster } from './postgres-cluster.js';
import { removeFolder, scratchFolder } from './scratch.js';

const SKIPPED_WITHOUT: Record<OptionalProgram, string> = {
  postgres: givenServer('postgres') ? 'that crash the database' : 'of replicas. The rest use the embedded database',
  redis: givenServer('redis') ? 'that crash Redis' : 'of queues on Redis',
  pgbouncer: 'behind a pooler',
  chromium: 'of the console in a browser',
  'docker-compose': 'of the deployment',
  openssl: 'of gRPC over TLS',
};

const cleanUps: (() => unknown)[] = [];

/** Vitest hands the environment on to its workers. */
export async function setup(): Promise<void> {
  const missing = requiredPrograms?.filter((name) => !installed(name)) ?? [];
  if (missing.length > 0) throw new Error(`TEST_PROGRAMS asks for programs that were not found: ${missing.join(', ')}`);
  prepareForBundles(shareFolder('TEST_BUNDLES'));
  if (!givenServer('postgres') && canStartPostgres) await shareCluster();
  await shareTemplate();
}

async function shareCluster(): Promise<void> {
  // This cluster is never crashed, so it can do without the disk's guarantees.
  const cluster = await PostgresCluster.create({ fsync: 'off', full_page_writes: 'off', max_connections: '600' });
  share('TEST_DATABASE_URL', cluster.url, () => cluster.remove());
}

/** Copying a migrated database takes much less than making one. */
async function shareTemplate(): Promise<void> {
  const server = givenServer('postgres');
  if (server) {
    const template = await createDatabase(server);
    share('TEST_TEMPLATE', template.name, () => template.remove());
    await migrate(template.url);
  } else {
    await migrate({ embedded: shareFolder('TEST_TEMPLATE') });
  }
}

function shareFolder(variable: string): string {
  const folder = scratchFolder();
  share(variable, folder, () => removeFolder(folder));
  return folder;
}

function share(variable: string, value: string, remove: () => unknown): void {
  process.env[variable] = value;
  cleanUps.unshift(() => (delete process.env[variable], remove()));
}

export async function teardown(): Promise<void> {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  for (const name of OPTIONAL_PROGRAMS.filter((program) => !installed(program))) {
    console.warn(`Without ${name}, skipped the tests ${SKIPPED_WITHOUT[name]}.`);
  }
}
