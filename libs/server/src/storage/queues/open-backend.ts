import type { ModuleRef } from '@nestjs/core';
import type { ConnectionOptions } from 'bullmq';
import type { Database } from '../database/database.js';
import { StorageSettings } from '../storage.settings.js';
import { postgresBackend } from './postgres.backend.js';
import type { QueueBackend } from './queue-backend.js';
import { redisBackend } from './redis.backend.js';

/** Where @nestjs/bullmq keeps the options of `BullModule.forRoot()`. */
const APP_BULL_OPTIONS = 'BULLMQ_CONFIG(default)';

/** What tells a BullMQ connection for Postgres, in an app that has made that its default backend, from one for Redis. */
const POSTGRES_MEMBERS = ['connectionString', 'database', 'query'];

export async function openBackend(
  { redis }: StorageSettings,
  database: Database,
  moduleRef: ModuleRef,
): Promise<QueueBackend> {
  const connection = redis === undefined ? appRedis(moduleRef) : redis && { url: redis };
  if (!connection) return postgresBackend(database.server);
  // Services that share a Redis but not a database must not take each other's jobs.
  const [{ id }] = await database.orm((orm) => orm.query<[{ id: string }]>('SELECT id FROM a2a.installation'));
  return redisBackend(connection, `{a2a-${id.slice(0, 8)}}`);
}

function appRedis(moduleRef: ModuleRef): ConnectionOptions | undefined {
  try {
    const { connection } = moduleRef.get<{ connection?: ConnectionOptions }>(APP_BULL_OPTIONS, { strict: false });
    return typeof connection === 'object' && !POSTGRES_MEMBERS.some((key) => key in connection)
      ? connection
      : undefined;
  } catch {
    return undefined;
  }
}
