import { A2aError } from '@a2a/protocol';
import { Injectable, Logger } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import pg from 'pg';
import { DataSource, type EntityManager } from 'typeorm';
import { succeedsWithin } from '../../concurrency/within.js';
import { StorageSettings } from '../storage.settings.js';
import { dataSourceFor, isMigrated, migrateServer } from './migrate.js';
import { isLockTimeout, isPassingFailure } from './outage.js';
import { withBinaryTextArrays } from './pg/text-arrays.js';
import { reachServer } from './reach-server.js';
import { sessionConfig, type PostgresServer } from './server.js';

/** SQL that is prepared once per connection under its name. It must find its rows through an index. */
export interface Statement {
  name: string;
  text: string;
}

const PING: Statement = { name: 'a2a_ping', text: 'SELECT 1' };

/** How long closing waits for queries in flight. */
const CLOSE_MS = 500;

const NOT_MIGRATED = 'The database has pending migrations, and `database.migrate` is off. Run `nest-a2a migrate` first';

const LOCK_LIMITS = "SET lock_timeout = '5s'; SET idle_in_transaction_session_timeout = '10s';";

// A plan is made once and kept, so one that was made while a table was small must still suit it when it is large.
const LASTING_PLANS = 'SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off;';

// With less, a batch that holds a large payload is sorted through temporary files.
const BATCH_MEMORY = "SET work_mem = '64MB';";

/** This process's connections. While the server is away, every query fails with a retryable A2aError. */
@Injectable()
export class Database {
  server!: PostgresServer;
  private readonly logger = new Logger('A2aDatabase');
  private dataSource?: DataSource;
  private pool?: pg.Pool;
  private away = false;

  constructor(
    private readonly settings: StorageSettings,
    private readonly discovery: DiscoveryService,
  ) {}

  async open(): Promise<void> {
    const { database } = this.settings;
    this.server = await reachServer(database, this.appDataSources());
    this.dataSource = await dataSourceFor(this.server, sessionConfig(this.server, LOCK_LIMITS)).initialize();
    if (!(await isMigrated(this.dataSource, this.server.schema))) {
      if (!database.migrate) throw new Error(NOT_MIGRATED);
      await migrateServer(this.server);
    }
    // Commits have a pool of their own, so that no listing or clean-up stands in their way.
    this.pool = new pg.Pool({
      ...this.server.config,
      ...sessionConfig(this.server, LOCK_LIMITS + LASTING_PLANS + BATCH_MEMORY),
    });
    this.pool.on('error', () => {});
  }

  async close(): Promise<void> {
    const { pool, dataSource } = this;
    this.pool = this.dataSource = undefined;
    await succeedsWithin(CLOSE_MS, Promise.all([pool?.end(), dataSource?.destroy()]));
    await this.server?.close();
  }

  async query<Row = never>({ name, text }: Statement, values: unknown[] = []): Promise<Row[]> {
    if (!this.pool) throw notOpen();
    const statement = {
      name: this.server.kind === 'direct' ? name : undefined,
      text,
      values: withBinaryTextArrays(text, values),
    };
    return (await this.reporting(this.pool.query(statement))).rows as Row[];
  }

  answersWithin(ms: number): Promise<boolean> {
    return succeedsWithin(ms, this.query(PING));
  }

  /** For what is not on a task's path, or needs a plan that suits its parameters. */
  async orm<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    if (!this.dataSource) throw notOpen();
    return this.reporting(work(this.dataSource.manager));
  }

  private async reporting<T>(query: Promise<T>): Promise<T> {
    try {
      const result = await query;
      if (this.away) this.logger.log('The database answers again');
      this.away = false;
      return result;
    } catch (error) {
      if (!isPassingFailure(error)) throw error;
      if (isLockTimeout(error)) throw A2aError.unavailable('The task store is locked. Try again shortly', error);
      const { message, code } = error as NodeJS.ErrnoException;
      if (!this.away && this.pool) this.logger.warn(`The database is unavailable: ${message || code}`);
      this.away = true;
      throw A2aError.unavailable('The task store is unavailable. Try again shortly', error);
    }
  }

  private appDataSources(): DataSource[] {
    const instances = this.discovery.getProviders().map(({ instance }): unknown => instance);
    return [...new Set(instances.filter((instance) => instance instanceof DataSource))];
  }
}

function notOpen(): A2aError {
  return A2aError.unavailable('The agent is not running');
}
