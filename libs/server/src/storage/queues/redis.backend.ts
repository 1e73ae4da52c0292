import { createRedisBackendFactory, RedisConnection, type ConnectionOptions } from 'bullmq';
import { Redis, type RedisOptions } from 'ioredis';
import { once } from 'node:events';
import type { QueueBackend } from './queue-backend.js';
import { reconnectWhenSilent } from './redis-silence.js';

const CONNECT_MS = 2000;

/** Whatever the app chose for its own commands, these wait for Redis and reconnect within a second of its return. */
const PATIENT = {
  maxRetriesPerRequest: null,
  enableOfflineQueue: true,
  commandTimeout: undefined,
  socketTimeout: undefined,
  disconnectTimeout: 100,
  keyPrefix: '',
  lazyConnect: false,
  retryStrategy: (times: number): number => Math.min(times * 100, 1000),
} satisfies RedisOptions;

class ClosableConnection extends RedisConnection {
  /** BullMQ's own goes on reconnecting after it was closed during an outage, which keeps the process alive. */
  override async reconnect(): Promise<void> {
    const client = await this.client;
    if (this.closing) return;
    await (client.status === 'end' ? client.connect() : RedisConnection.waitUntilReady(client));
  }

  /** BullMQ's own waits for the answer to QUIT, and cannot be forced once it does. No work is left by now. */
  override close(): Promise<void> {
    return super.close(true);
  }
}

/** Watches the copies of this module's client that BullMQ makes, one for each worker to wait on. */
class WatchedConnection extends ClosableConnection {
  private readonly endWatch?: () => void;

  constructor(...[client, options]: ConstructorParameters<typeof RedisConnection>) {
    super(client, options);
    if (!options?.shared) this.endWatch = reconnectWhenSilent(client as Redis);
  }

  override close(): Promise<void> {
    this.endWatch?.();
    return super.close();
  }
}

export function redisBackend(given: ConnectionOptions, prefix: string): QueueBackend {
  const own = ownClientFor(given)?.on('error', () => {});
  const connection = own ?? (given as Redis);
  const endWatch = own && reconnectWhenSilent(own);
  return {
    kind: 'redis',
    factory: createRedisBackendFactory({ Connection: own ? WatchedConnection : ClosableConnection }),
    // Redis wakes one worker for a job. If that one is frozen, full or stopping, the others look within a second.
    options: { connection, prefix, drainDelay: 1 },
    async ping() {
      // Pings would pile up while Redis is away. One that is connecting, as just after boot, gets to try.
      if (own && own.status !== 'ready') await once(own, 'ready', { signal: AbortSignal.timeout(CONNECT_MS) });
      return connection.ping();
    },
    close() {
      endWatch?.();
      own?.disconnect();
    },
  };
}

/** A cluster client, or one of another library, is shared with the app as it is. */
function ownClientFor(given: ConnectionOptions): Redis | undefined {
  if (!('duplicate' in given)) {
    const { url, ...options } = given as RedisOptions & { url?: string };
    return url ? new Redis(url, { ...options, ...PATIENT }) : new Redis({ ...options, ...PATIENT });
  }
  return (given as Partial<Redis>).isCluster === false ? (given as Redis).duplicate(PATIENT) : undefined;
}
