import { A2aError } from '@a2a/protocol';
import { Inject, Injectable, Logger } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import pg from 'pg';
import { DataSource, type EntityManager } from 'typeorm';
import { SETTINGS, type Settings } from '../options/module.options.js';
import { assertMigrated, dataSourceFor, migrateServer } from './migrate.js';
import { isPassingFailure } from './outage.js';
import { reachServer, type PostgresServer } from './server.js';

/** SQL that is prepared once per connection under its name. It must find its rows through an index. */
export interface Statement {
  name: string;
  text: string;
}

/** A connection that says nothing for this long is given up. */
export const QUERY_TIMEOUT_MS = 20_000;

const LOCK_LIMITS = "SET lock_timeout = '5s'; SET idle_in_transaction_session_timeout = '10s';";

// A plan is made once and kept, so one that was made while a table was small must still suit it when it is large.
const LASTING_PLANS = 'SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off;';

/** This process's connections. While the server is away, every query fails with a retryable A2aError. */
@Injectable()
export class Database {
  server!: PostgresServer;
  private readonly logger = new Logger('A2aDatabase');
  private dataSource?: DataSource;
  private pool?: pg.Pool;
  private away = false;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly discovery: DiscoveryService,
  ) {}

  async open(): Promise<void> {
    const { database } = this.settings;
    this.server = await reachServer(database, this.hostDataSources());
    if (database.migrate) await migrateServer(this.server);
    this.dataSource = await dataSourceFor(this.server, this.sessionConfig(LOCK_LIMITS)).initialize();
    if (!database.migrate) await assertMigrated(this.dataSource);
    // Commits have a pool of their own, so that no listing or clean-up stands in their way.
    this.pool = new pg.Pool({ ...this.server.config, ...this.sessionConfig(LOCK_LIMITS + LASTING_PLANS) });
    this.pool.on('error', () => {});
  }

  async close(): Promise<void> {
    const { pool, dataSource } = this;
    this.pool = this.dataSource = undefined;
    await Promise.all([pool?.end(), dataSource?.destroy()]);
    await this.server?.close();
  }

  async query<Row = never>({ name, text }: Statement, values: unknown[] = []): Promise<Row[]> {
    if (!this.pool) throw notOpen();
    const statement = { name: this.server.kind === 'direct' ? name : undefined, text, values };
    return (await this.reporting(this.pool.query(statement))).rows as Row[];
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
      const { message, code } = error as NodeJS.ErrnoException;
      if (!this.away) this.logger.warn(`The database is unavailable: ${message || code}`);
      this.away = true;
      throw A2aError.unavailable('The task store is unavailable. Try again shortly');
    }
  }

  /** Settings would leak from a session that is shared, so only a direct connection gets them. */
  private sessionConfig(settings: string): pg.PoolConfig {
    if (this.server.kind === 'embedded') return {};
    return { query_timeout: QUERY_TIMEOUT_MS, ...(this.server.kind === 'direct' && onEachConnection(settings)) };
  }

  private hostDataSources(): DataSource[] {
    const instances = this.discovery.getProviders().map(({ instance }): unknown => instance);
    return [...new Set(instances.filter((instance) => instance instanceof DataSource))];
  }
}

/** The pool waits for the statement before it lends the connection out, although its types do not say so. */
export function onEachConnection(statement: string): object {
  return { onConnect: (client: pg.ClientBase) => client.query(statement) };
}

function notOpen(): A2aError {
  return A2aError.unavailable('The agent is not running');
}
