import type { ModuleRef } from '@nestjs/core';
import { createPostgresBackend, Queue, withBackend, Worker, type QueueBaseOptions } from 'bullmq';
import pg from 'pg';
import { onEachConnection, QUERY_TIMEOUT_MS, type Database } from '../database/database.js';
import type { Settings } from '../options/module.options.js';

/** BullMQ's classes and connection for one backend. No process-wide default is touched, so the host's queues are not. */
export interface QueueBackend {
  kind: 'redis' | 'postgres';
  Queue: typeof Queue;
  Worker: typeof Worker;
  options: QueueBaseOptions;
  close(): Promise<unknown>;
}

/** Where @nestjs/bullmq keeps the options of `BullModule.forRoot()`. */
const HOST_BULL_OPTIONS = 'BULLMQ_CONFIG(default)';

/** More than any application has queues: each of their workers keeps one connection for listening. */
const MAX_LISTENERS = 1000;

export async function openQueueBackend(
  { redis }: Settings,
  database: Database,
  moduleRef: ModuleRef,
): Promise<QueueBackend> {
  const connection = redis === undefined ? hostConnection(moduleRef) : redis && { url: redis };
  if (!connection) return postgresBackend(database);
  // Services that share a Redis but not a database must not take each other's jobs.
  const [{ id }] = await database.orm((orm) => orm.query<[{ id: string }]>('SELECT id FROM a2a.installation'));
  const options = { connection, prefix: `{a2a-${id.slice(0, 8)}}` };
  return { kind: 'redis', Queue, Worker, options, close: async () => {} };
}

function hostConnection(moduleRef: ModuleRef): QueueBaseOptions['connection'] | undefined {
  try {
    return moduleRef.get<Partial<QueueBaseOptions>>(HOST_BULL_OPTIONS, { strict: false }).connection;
  } catch {
    return undefined;
  }
}

function postgresBackend({ server }: Database): QueueBackend {
  const config = {
    ...(server.directConfig ?? server.config),
    query_timeout: server.kind === 'embedded' ? undefined : QUERY_TIMEOUT_MS,
    ...onEachConnection('SET search_path = bullmq, public'),
  };
  const queries = new pg.Pool({ ...config, max: server.config.max }).on('error', () => {});
  const listeners = new pg.Pool({ ...config, max: MAX_LISTENERS, idleTimeoutMillis: 1 }).on('error', () => {});
  const connection = {
    query: (text: string, values?: unknown[]) => queries.query(text, values),
    connect: () => listeners.connect(),
    on: () => connection,
    end: async () => {},
  };
  const classes = withBackend(createPostgresBackend) as unknown as Pick<QueueBackend, 'Queue' | 'Worker'>;
  return {
    kind: 'postgres',
    Queue: classes.Queue,
    Worker: classes.Worker,
    options: { connection: connection as never },
    close: () => Promise.all([queries.end(), listeners.end()]),
  };
}
