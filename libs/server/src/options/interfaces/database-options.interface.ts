import type { DataSource } from 'typeorm';

/** A `postgres://` URL, `'host'` for the database of the app's only DataSource, `'embedded'`, or an object. */
export type DatabaseOptions = undefined | string | DatabaseConnectionOptions;

/** Set at most one of `url`, `dataSource` and `embedded`. */
export interface DatabaseConnectionOptions {
  /** The `postgres://` URL of the database. @default none */
  url?: string;
  /** A DataSource whose server and credentials to use, or `'host'` for the app's only one. @default none */
  dataSource?: 'host' | DataSource;
  /** The embedded database's folder, or `'memory://'` to keep nothing. @default '.a2a' */
  embedded?: string;
  /** Keeps this service's tables, queues, locks and notifications apart from others on the database. @default 'a2a' */
  schema?: string;
  /** Behind a pooler, a URL that reaches Postgres itself, for notifications and to find dead processes. @default none */
  directUrl?: string;
  /** Connections in each of this process's pools. @default 5 */
  poolSize?: number;
  /** Runs pending migrations at boot. If it is off, pending migrations fail the boot. @default true */
  migrate?: boolean;
}
