import { ConnectionClosedError, type QueueBaseOptions } from 'bullmq';
import pg from 'pg';
import { isPassingFailure } from '../database/outage.js';
import { queryInSchema } from '../database/pg/query-in-schema.js';
import { sessionConfig, type PostgresServer } from '../database/server.js';
import { CheckedConnection, WakeableBackend } from './bullmq/postgres.js';
import type { QueueBackend } from './queue-backend.js';

export { JOBS_CHANNEL } from './bullmq/postgres.js';

/** A job that a crash loses is enqueued again, so the queues need not wait for the disk as tasks do. */
const sessionIn = (schema: string): string => `SET search_path = "${schema}", public; SET synchronous_commit = off`;

export function postgresBackend(server: PostgresServer): QueueBackend {
  const schema = server.schema.queues;
  const pool = new pg.Pool({ ...server.config, ...sessionConfig(server, sessionIn(schema)) });
  pool.on('error', () => {});
  const query = (text: string, values?: unknown[]): Promise<pg.QueryResult> =>
    (server.kind === 'direct' ? pool.query(text, values) : queryInSchema(pool, schema, text, values)).catch(asOutage);
  const connection = { query, connect: () => pool.connect(), on: () => connection, end: async () => {} };
  const waiters: { queue: string; backend: WakeableBackend }[] = [];

  const factory = (
    queue: string,
    options: QueueBaseOptions<never>,
    { withBlockingConnection = false } = {},
  ): object => {
    const backend = new WakeableBackend(new CheckedConnection(options.connection), queue, options);
    if (withBlockingConnection) waiters.push({ queue, backend });
    return backend;
  };
  return {
    kind: 'postgres',
    factory: factory as QueueBackend['factory'],
    options: { connection: connection as never },
    ping: () => pool.query('SELECT 1'),
    wake(name) {
      for (const { queue, backend } of waiters) if (queue === (name ?? queue)) backend.wake();
    },
    close: () => void pool.end(),
  };
}

/** After any other kind of error, a BullMQ worker tries again without a pause. */
function asOutage(error: Error): never {
  throw isPassingFailure(error) ? new ConnectionClosedError(error.message) : error;
}
