import { Redis } from 'ioredis';
import { Child } from './child.js';
import { givenServer, installed } from './installed.js';
import { freePort, LOOPBACK } from './loopback.js';

const program = installed('redis');
const sharedServer = givenServer('redis');

/** Whether a test can have a server of its own, to crash. */
export const canStartRedis = program !== undefined;
export const hasRedis = canStartRedis || Boolean(sharedServer);

export interface TestRedis {
  url: string;
  env: Record<string, string>;
  remove(): Promise<unknown>;
}

/** A throwaway Redis on a loopback port. It saves nothing, so it comes back from `crash()` empty. */
export class RedisServer implements TestRedis {
  readonly url: string;
  readonly env: Record<string, string>;
  private server?: Child;

  private constructor(readonly port: number) {
    this.url = `redis://${LOOPBACK}:${port}`;
    this.env = { REDIS_URL: this.url };
  }

  static async create(): Promise<RedisServer> {
    const redis = new RedisServer(await freePort());
    await redis.start();
    return redis;
  }

  async start(): Promise<void> {
    if (!program) throw new Error('Redis is not installed. Put redis-server on PATH, or its path in TEST_REDIS_SERVER');
    const server = (this.server = new Child(program, ['--bind', LOOPBACK, '--port', `${this.port}`, '--save', '']));
    await server.ready(() => server.output.includes('Ready to accept connections'));
  }

  async crash(): Promise<void> {
    await this.server?.kill();
  }

  remove(): Promise<void> {
    return this.crash();
  }
}

/** Takes a numbered database that is empty, so that clearing it afterwards removes nobody else's keys. */
async function claimDatabase(serverUrl: string): Promise<TestRedis> {
  const claimIfEmpty = `return redis.call('DBSIZE') == 0 and redis.call('SET', 'nest-a2a-test', 1)`;
  for (let index = 1; index < 16; index++) {
    const url = Object.assign(new URL(serverUrl), { pathname: `/${index}` }).href;
    const run = async (command: (redis: Redis) => Promise<unknown>): Promise<unknown> => {
      const redis = new Redis(url);
      return command(redis).finally(() => redis.disconnect());
    };
    if (await run((redis) => redis.eval(claimIfEmpty, 0))) {
      return { url, env: { REDIS_URL: url }, remove: () => run((redis) => redis.flushdb()) };
    }
  }
  throw new Error('TEST_REDIS_URL has no empty database from 1 to 15');
}

/** An empty Redis. A server starts in milliseconds, so each use gets its own unless TEST_REDIS_URL names one. */
export function createRedis(): Promise<TestRedis> {
  return sharedServer ? claimDatabase(sharedServer) : RedisServer.create();
}
