import { Injectable, type BeforeApplicationShutdown, type OnApplicationShutdown } from '@nestjs/common';
import { succeedsWithin } from '../concurrency/within.js';
import { Database } from './database/database.js';
import { Membership } from './liveness/membership.js';
import { Queues } from './queues/queues.js';
import { KeyStore } from './secrets/key.store.js';

/** How long each part of shutdown waits for a database that may be away. */
const PATIENCE_MS = 500;

/** Opens and closes this process's connections. */
@Injectable()
export class Storage implements BeforeApplicationShutdown, OnApplicationShutdown {
  private closing?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly keys: KeyStore,
    private readonly queues: Queues,
    private readonly membership: Membership,
  ) {}

  /** `check` may stop the boot once the database is open. A boot that fails leaves nothing open. */
  async open(agentIds: string[], check: () => Promise<void>): Promise<void> {
    try {
      await this.database.open();
      await check();
      await this.keys.open();
      await this.queues.open();
      await this.membership.start(agentIds);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  /** Requests that are stuck on a stalled database would keep the HTTP server from closing. */
  async beforeApplicationShutdown(): Promise<void> {
    if (!(await this.database.answersWithin(2 * PATIENCE_MS))) await this.close();
  }

  /** After the HTTP server has closed, so that requests in flight could still read the store. */
  onApplicationShutdown(): Promise<void> {
    return this.close();
  }

  private close(): Promise<void> {
    return (this.closing ??= this.closeAll());
  }

  private async closeAll(): Promise<void> {
    await succeedsWithin(PATIENCE_MS, this.membership.stop());
    await this.queues.close();
    await this.database.close();
  }
}
