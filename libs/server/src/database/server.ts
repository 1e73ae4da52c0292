import pg, { type PoolConfig } from 'pg';
import type { DataSource } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { DEFAULT_DATA_DIR, type DatabaseSettings } from '../options/database.options.js';
import { Sockets } from './sockets.js';

/** A Postgres server, and what can be relied on when talking to it. */
export interface PostgresServer {
  /** `pooled` connections may share their sessions with other clients; `embedded` ones all share a single one. */
  kind: 'direct' | 'pooled' | 'embedded';
  config: PoolConfig;
  /** For connections that listen or hold a lock. Absent behind a pooler with no way around it. */
  directConfig?: PoolConfig;
  /** Cuts whatever connections are left. */
  close(): Promise<void>;
}

const CHOICES = "Set `database` to a postgres:// URL, to 'host' for the application's DataSource, or to 'embedded'";

/** A connection that says nothing for this long is given up. */
const QUERY_TIMEOUT_MS = 20_000;
const CONNECT_TIMEOUT_MS = 10_000;

const CLIENT_DEFAULTS: PoolConfig = {
  application_name: 'nest-a2a',
  keepAlive: true,
  connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
};

export async function reachServer(settings: DatabaseSettings, hostDataSources: DataSource[]): Promise<PostgresServer> {
  const chosen = chosenConfig(settings, hostDataSources);
  if (!chosen) {
    const { openEmbeddedServer } = await import('./embedded/embedded-server.js');
    return openEmbeddedServer(settings.embedded ?? DEFAULT_DATA_DIR);
  }
  const sockets = new Sockets();
  const close = async (): Promise<void> => sockets.destroy();
  const config = sockets.tracking({ ...chosen, ...CLIENT_DEFAULTS, max: settings.poolSize });
  if (!(await isBehindPooler(config))) return { kind: 'direct', config, directConfig: config, close };
  if (!settings.directUrl) return { kind: 'pooled', config, close };
  const directConfig = sockets.tracking({ connectionString: settings.directUrl, ...CLIENT_DEFAULTS });
  if (await isBehindPooler(directConfig)) throw new Error('`database.directUrl` must reach Postgres, and not a pooler');
  return { kind: 'pooled', config, directConfig, close };
}

/** What a pool adds to the server's configuration. Settings would leak from a shared session, which so gets none. */
export function sessionConfig({ kind }: PostgresServer, settings: string): PoolConfig {
  if (kind === 'embedded') return {};
  // The pool waits for the statement before it lends the connection out, although its types do not say so.
  const onConnect: unknown = (client: pg.ClientBase) => client.query(settings);
  return { query_timeout: QUERY_TIMEOUT_MS, ...(kind === 'direct' && ({ onConnect } as PoolConfig)) };
}

function chosenConfig({ url, dataSource, embedded }: DatabaseSettings, hosts: DataSource[]): PoolConfig | undefined {
  if (url) return { connectionString: url };
  if (dataSource) return configOf(dataSource === 'host' ? onlyPostgres(hosts) : dataSource);
  if (embedded) return undefined;
  if (process.env.NODE_ENV === 'production') throw new Error(`No database is chosen in production. ${CHOICES}`);
  if (hosts.length > 0) throw new Error(`No database is chosen, and the application has a DataSource. ${CHOICES}`);
  return undefined;
}

function onlyPostgres(dataSources: DataSource[]): DataSource {
  const found = dataSources.filter(({ options }) => options.type === 'postgres');
  if (found.length === 1) return found[0];
  throw new Error(
    `\`database\` is 'host', but the application has ${found.length} DataSources for Postgres. ` +
      'Pass one as `database.dataSource` from forRootAsync()',
  );
}

/** The host's server and credentials, but not its pool: neither side's load then holds up the other. */
function configOf(dataSource: DataSource): PoolConfig {
  const options = dataSource.options as PostgresDriver['options'];
  const { url, host, port, username, password, database, ssl } = options.replication?.master ?? options;
  const credentials = { connectionString: url, host, port, user: username, password, database, ssl } as PoolConfig;
  return { ...credentials, ...(options.extra as PoolConfig) };
}

/** A pooler makes up the process id that it greets a client with. */
async function isBehindPooler(config: PoolConfig): Promise<boolean> {
  const client = new pg.Client({ ...config, query_timeout: CONNECT_TIMEOUT_MS }).on('error', () => {});
  try {
    await client.connect();
    const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
    return rows[0].pid !== (client as { processID?: number }).processID;
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot connect to Postgres at ${client.host}:${client.port}: ${message || code}`, {
      cause: error,
    });
  } finally {
    void client.end();
  }
}
