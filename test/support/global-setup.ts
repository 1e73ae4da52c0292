import { hasPgBouncer } from './pgbouncer.js';
import { canStartPostgres, PostgresCluster } from './postgres-cluster.js';
import { canStartRedis, hasRedis } from './redis.js';

let shared: PostgresCluster | undefined;

function missingServices(): string[] {
  const hasServer = canStartPostgres || process.env.TEST_DATABASE_URL;
  return [
    !hasServer && 'Postgres (or TEST_DATABASE_URL): tests of replicas are skipped, the rest use the embedded database',
    !canStartPostgres && "Postgres's programs (or TEST_POSTGRES_BIN): tests that crash the database are skipped",
    !hasPgBouncer && 'PgBouncer: tests behind a pooler are skipped',
    !hasRedis && 'Redis (or TEST_REDIS_URL): tests of queues on Redis are skipped',
    !canStartRedis && 'redis-server (or TEST_REDIS_SERVER): tests that crash Redis are skipped',
  ].filter((line) => typeof line === 'string');
}

/** Jest loads this from dist/, outside its module mapping, and hands the environment on to its workers. */
export default async function startServices(): Promise<void> {
  const missing = missingServices();
  if (process.env.CI === 'true' && missing.length > 0) {
    throw new Error(`In CI nothing may be skipped. Not found:\n- ${missing.join('\n- ')}`);
  }
  if (process.env.TEST_DATABASE_URL || !canStartPostgres) return;
  // This cluster is never crashed, so it can do without the disk's guarantees.
  shared = await PostgresCluster.create({ fsync: 'off', full_page_writes: 'off', max_connections: '400' });
  process.env.TEST_DATABASE_URL = shared.url;
}

export async function stopServices(): Promise<void> {
  if (shared) delete process.env.TEST_DATABASE_URL;
  await shared?.remove();
  const missing = missingServices();
  if (missing.length > 0) console.warn(`\nNot found on this machine:\n- ${missing.join('\n- ')}`);
}
