import type { Claim, HandledStore } from './handled.store.js';

/** What the store needs of an ioredis connection. */
export interface RedisScripting {
  eval(script: string, keyCount: number, ...keysAndArguments: (string | number)[]): Promise<unknown>;
}

const CLAIM = `return redis.call('SET', KEYS[1], 'busy', 'NX', 'PX', ARGV[1]) and 'claimed' or redis.call('GET', KEYS[1])`;
const COMPLETE = `return redis.call('SET', KEYS[1], 'handled', 'PX', ARGV[1])`;
const RELEASE = `return redis.call('GET', KEYS[1]) == 'busy' and redis.call('DEL', KEYS[1])`;

/** A store for several replicas, on a connection that the application owns. */
export class RedisHandledStore implements HandledStore {
  constructor(
    private readonly redis: RedisScripting,
    private readonly prefix = 'a2a-listener:',
  ) {}

  claim(key: string, leaseMs: number): Promise<Claim> {
    return this.redis.eval(CLAIM, 1, this.prefix + key, leaseMs) as Promise<Claim>;
  }

  complete(key: string, keepMs: number): Promise<unknown> {
    return this.redis.eval(COMPLETE, 1, this.prefix + key, keepMs);
  }

  release(key: string): Promise<unknown> {
    return this.redis.eval(RELEASE, 1, this.prefix + key);
  }
}
