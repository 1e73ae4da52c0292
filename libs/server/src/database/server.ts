import pg, { type PoolConfig } from 'pg';
import type { DataSource } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { DEFAULT_DATA_DIR, type DatabaseSettings } from '../options/database.options.js';

/** A Postgres server, and what can be relied on when talking to it. */
export interface PostgresServer {
  /** `pooled` connections may share their sessions with other clients; `embedded` ones all share a single one. */
  kind: 'direct' | 'pooled' | 'embedded';
  config: PoolConfig;
  /** For connections that listen or hold a lock. Absent behind a pooler with no way around it. */
  directConfig?: PoolConfig;
  close(): Promise<void>;
}

const CHOICES = "Set `database` to a postgres:// URL, to 'host' for the application's DataSource, or to 'embedded'";

const CLIENT_DEFAULTS: PoolConfig = {
  application_name: 'nest-a2a',
  keepAlive: true,
  connectionTimeoutMillis: 5000,
};

export async function reachServer(settings: DatabaseSettings, hostDataSources: DataSource[]): Promise<PostgresServer> {
  const chosen = chosenConfig(settings, hostDataSources);
  if (!chosen) {
    const { openEmbeddedServer } = await import('./embedded/embedded-server.js');
    return openEmbeddedServer(settings.embedded ?? DEFAULT_DATA_DIR);
  }
  const config = { ...chosen, ...CLIENT_DEFAULTS, max: settings.poolSize };
  const kind = (await isBehindPooler(config)) ? 'pooled' : 'direct';
  const around = settings.directUrl && { connectionString: settings.directUrl, ...CLIENT_DEFAULTS };
  return { kind, config, directConfig: kind === 'direct' ? config : around || undefined, close: async () => {} };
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
  const client = new pg.Client(config).on('error', () => {});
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
    await client.end();
  }
}
