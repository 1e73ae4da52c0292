import { RedisConnection } from 'bullmq';
import type { Redis } from 'ioredis';
import { reconnectWhenSilent } from './redis-silence.js';

export class ClosableConnection extends RedisConnection {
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
export class WatchedConnection extends ClosableConnection {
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
