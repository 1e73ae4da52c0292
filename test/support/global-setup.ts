import { makeEmbeddedTemplate } from './database.js';
import { givenServer, installed, OPTIONAL_PROGRAMS, requiredPrograms, type OptionalProgram } from './installed.js';
import { canStartPostgres, PostgresCluster } from './postgres-cluster.js';
import { removeFolder } from './scratch.js';

const SKIPPED_WITHOUT: Record<OptionalProgram, string> = {
  postgres: givenServer('postgres') ? 'that crash the database' : 'of replicas. The rest use the embedded database',
  redis: givenServer('redis') ? 'that crash Redis' : 'of queues on Redis',
  pgbouncer: 'behind a pooler',
  chromium: 'of the console in a browser',
  'docker-compose': 'of the deployment',
  openssl: 'of gRPC over TLS',
};

let cleanUp: (() => unknown) | undefined;

/** Jest loads this from dist/, outside its module mapping, and hands the environment on to its workers. */
export default async function startServices(): Promise<void> {
  const missing = requiredPrograms?.filter((name) => !installed(name)) ?? [];
  if (missing.length > 0) throw new Error(`TEST_PROGRAMS asks for programs that were not found: ${missing.join(', ')}`);
  if (!givenServer('postgres')) await (canStartPostgres ? shareCluster() : shareEmbeddedTemplate());
}

async function shareCluster(): Promise<void> {
  // This cluster is never crashed, so it can do without the disk's guarantees.
  const cluster = await PostgresCluster.create({ fsync: 'off', full_page_writes: 'off', max_connections: '600' });
  process.env.TEST_DATABASE_URL = cluster.url;
  cleanUp = () => (delete process.env.TEST_DATABASE_URL, cluster.remove());
}

async function shareEmbeddedTemplate(): Promise<void> {
  const folder = (process.env.TEST_EMBEDDED_TEMPLATE = await makeEmbeddedTemplate());
  cleanUp = () => (delete process.env.TEST_EMBEDDED_TEMPLATE, removeFolder(folder));
}

export async function stopServices(): Promise<void> {
  await cleanUp?.();
  for (const name of OPTIONAL_PROGRAMS.filter((program) => !installed(program))) {
    console.warn(`Without ${name}, skipped the tests ${SKIPPED_WITHOUT[name]}.`);
  }
}
