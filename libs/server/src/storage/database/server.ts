import type { ClientBase, PoolConfig } from 'pg';
import type { ClientClass } from './pg/client.js';
import type { SchemaNames } from './schema-names.js';

/** A pool makes its connections with `Client`, and so must anything that makes one itself. */
export type ConnectionConfig = PoolConfig & { Client: ClientClass };

/** A Postgres server, and what can be relied on when talking to it. */
export interface PostgresServer {
  /** `pooled` connections may share their sessions with other clients; `embedded` ones all share a single one. */
  kind: 'direct' | 'pooled' | 'embedded';
  schema: SchemaNames;
  config: ConnectionConfig;
  /** For connections that listen or hold a lock. Absent behind a pooler with no way around it. */
  directConfig?: ConnectionConfig;
  /** Whether its sessions begin with a DateStyle other than ISO. */
  hasOtherDateStyle?: boolean;
  /** Cuts whatever connections are left. */
  close(): Promise<void>;
}

/** A connection that says nothing for this long is given up. */
const QUERY_TIMEOUT_MS = 20_000;

/** What a role or a database may have set otherwise, and the statements and type parsers rely on. */
const ISO_DATES = 'SET DateStyle = ISO;';

const USUAL_SESSION = `${ISO_DATES} SET bytea_output = hex; SET default_transaction_isolation = 'read committed';`;

/**
 * What a pool adds to the server's configuration. Settings would leak from a shared session, which so gets none but
 * DateStyle: a pooler keeps that for each client.
 */
export function sessionConfig({ kind, hasOtherDateStyle }: PostgresServer, settings: string): PoolConfig {
  if (kind === 'embedded') return {};
  const setup = kind === 'direct' ? USUAL_SESSION + settings : hasOtherDateStyle && ISO_DATES;
  // The pool waits for the statement before it lends the connection out, although its types do not say so.
  const onConnect: unknown = setup && ((client: ClientBase) => client.query(setup));
  return { query_timeout: QUERY_TIMEOUT_MS, ...(setup && ({ onConnect } as PoolConfig)) };
}
