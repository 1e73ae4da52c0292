import type { ModuleRef } from '@nestjs/core';
import type { ConnectionOptions } from 'bullmq';
import { nestBullmq } from '../../nest/optional-peers.js';
import type { Database } from '../database/database.js';
import { StorageSettings } from '../storage.settings.js';
import { postgresBackend } from './postgres.backend.js';
import type { QueueBackend } from './queue-backend.js';
import { redisBackend } from './redis.backend.js';

/** What tells a BullMQ connection for Postgres, in an app that has made that its default backend, from one for Redis. */
const POSTGRES_MEMBERS = ['connectionString', 'database', 'query'];

export async function openBackend(
  { redis }: StorageSettings,
  database: Database,
  moduleRef: ModuleRef,
): Promise<QueueBackend> {
  const connection = redis === undefined ? await appRedis(moduleRef) : redis && { url: redis };
  if (!connection) return postgresBackend(database.server);
  // Services that share a Redis but not a database must not take each other's jobs.
  const [{ id }] = await database.orm((orm) => orm.query<[{ id: string }]>('SELECT id FROM a2a.installation'));
  return redisBackend(connection, `{a2a-${id.slice(0, 8)}}`);
}

/** The connection of `BullModule.forRoot()`, if the app has that. */
async function appRedis(moduleRef: ModuleRef): Promise<ConnectionOptions | undefined> {
  const token = (await nestBullmq())?.getSharedConfigToken();
  if (!token) return undefined;
  try {
    const { connection } = moduleRef.get<{ connection?: ConnectionOptions }>(token, { strict: false });
    return typeof connection === 'object' && !POSTGRES_MEMBERS.some((key) => key in connection)
      ? connection
      : undefined;
  } catch {
    return undefined;
  }
}
