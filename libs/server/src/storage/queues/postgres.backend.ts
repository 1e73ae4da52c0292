import { ConnectionClosedError, PostgresConnection, PostgresQueueBackend, type QueueBaseOptions } from 'bullmq';
import pg from 'pg';
import { isPassingFailure } from '../database/outage.js';
import { sessionConfig, type PostgresServer } from '../database/server.js';
import type { QueueBackend } from './queue-backend.js';
import { queryInQueueSchema } from './queue-schema.query.js';

/** Where BullMQ announces a queue that has gained a job. */
export const JOBS_CHANNEL = 'bullmq_jobs';

/** A job that a crash loses is enqueued again, so the queues need not wait for the disk as tasks do. */
const sessionIn = (schema: string): string => `SET search_path = "${schema}", public; SET synchronous_commit = off`;

/** BullMQ's own checks the schema on first use and remembers a failure for good. Boot has already made that check. */
class CheckedConnection extends PostgresConnection {
  override async waitUntilReady(): Promise<void> {}
}

/** Waits for a call to `wake`, where BullMQ's own would take a listening connection for every queue. */
class WakeableBackend extends PostgresQueueBackend {
  private woken = false;
  private endWait?: () => void;

  wake(): void {
    this.woken = true;
    this.endWait?.();
  }

  override async waitForJob(seconds: number): Promise<null> {
    let timer: NodeJS.Timeout | undefined;
    if (!this.woken)
      await new Promise<void>((resolve) => (timer = setTimeout((this.endWait = resolve), seconds * 1000)));
    clearTimeout(timer);
    this.woken = false;
    return null;
  }

  override async disconnectBlocking(): Promise<void> {
    this.wake();
  }
}

export function postgresBackend(server: PostgresServer): QueueBackend {
  const schema = server.schema.queues;
  const pool = new pg.Pool({ ...server.config, ...sessionConfig(server, sessionIn(schema)) });
  pool.on('error', () => {});
  const query = (text: string, values?: unknown[]): Promise<pg.QueryResult> =>
    (server.kind === 'direct' ? pool.query(text, values) : queryInQueueSchema(pool, schema, text, values)).catch(
      asOutage,
    );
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
