import { createRedisBackendFactory, type ConnectionOptions } from 'bullmq';
import { Redis, type RedisOptions } from 'ioredis';
import { once } from 'node:events';
import { reconnectWhenSilent } from './bullmq/redis-silence.js';
import { ClosableConnection, WatchedConnection } from './bullmq/redis.js';
import type { QueueBackend } from './queue-backend.js';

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
