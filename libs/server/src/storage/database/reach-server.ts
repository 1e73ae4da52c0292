import type { PoolConfig } from 'pg';
import type { DataSource } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { DEFAULT_DATA_DIR, type DatabaseSettings } from '../../options/database.options.js';
import { clientClassFor } from './pg/client.js';
import { SchemaNames } from './schema-names.js';
import type { ConnectionConfig, PostgresServer } from './server.js';
import { Sockets } from './sockets.js';

const CHOICES = "Set `database` to a postgres:// URL, to 'host' for the application's DataSource, or to 'embedded'";

const CONNECT_TIMEOUT_MS = 10_000;

const CLIENT_DEFAULTS: PoolConfig = {
  application_name: 'nest-a2a',
  keepAlive: true,
  connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
};

/** The members of a DataSource's `extra` that say how to reach its server, and for how long a connection may be kept. */
const CONNECTION_OPTIONS = [
  'connectionString',
  'host',
  'port',
  'user',
  'password',
  'database',
  'options',
  'stream',
  'ssl',
  'sslnegotiation',
  'enableChannelBinding',
  'keepAliveInitialDelayMillis',
  'idleTimeoutMillis',
  'maxLifetimeSeconds',
];

export async function reachServer(settings: DatabaseSettings, appDataSources: DataSource[]): Promise<PostgresServer> {
  const chosen = chosenConfig(settings, appDataSources);
  const schema = new SchemaNames(settings.schema);
  if (!chosen) {
    const { openEmbeddedServer } = await import('./embedded/embedded-server.js');
    return openEmbeddedServer(settings.embedded ?? DEFAULT_DATA_DIR, schema);
  }
  const sockets = new Sockets();
  const close = async (): Promise<void> => sockets.destroy();
  const shared = { ...CLIENT_DEFAULTS, Client: clientClassFor(schema) };
  const config = sockets.tracking({ ...chosen, ...shared, max: settings.poolSize });
  const { isPooler, hasOtherDateStyle } = await probe(config);
  const server = { schema, config, hasOtherDateStyle, close };
  if (!isPooler) return { ...server, kind: 'direct', directConfig: config };
  if (!settings.directUrl) return { ...server, kind: 'pooled' };
  const directConfig = sockets.tracking({ connectionString: settings.directUrl, ...shared });
  if ((await probe(directConfig)).isPooler)
    throw new Error('`database.directUrl` must reach Postgres, and not a pooler');
  return { ...server, kind: 'pooled', directConfig };
}

function chosenConfig(
  { url, dataSource, embedded }: DatabaseSettings,
  appSources: DataSource[],
): PoolConfig | undefined {
  if (url) return { connectionString: url };
  if (dataSource) return configOf(dataSource === 'host' ? onlyPostgres(appSources) : dataSource);
  if (embedded) return undefined;
  if (process.env.NODE_ENV === 'production') throw new Error(`No database is chosen in production. ${CHOICES}`);
  if (appSources.length > 0) throw new Error(`No database is chosen, and the application has a DataSource. ${CHOICES}`);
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

/** The app's server and credentials, but not its pool: neither side's load then holds up the other. */
function configOf(dataSource: DataSource): PoolConfig {
  const options = dataSource.options as PostgresDriver['options'];
  const { url, host, port, username, password, database, ssl } = options.replication?.master ?? options;
  const credentials = { connectionString: url, host, port, user: username, password, database, ssl } as PoolConfig;
  const extra = Object.entries((options.extra ?? {}) as object).filter(([name]) => CONNECTION_OPTIONS.includes(name));
  return { ...credentials, ...Object.fromEntries(extra) };
}

async function probe(config: ConnectionConfig): Promise<{ isPooler: boolean; hasOtherDateStyle: boolean }> {
  const client = new config.Client({ ...config, query_timeout: CONNECT_TIMEOUT_MS }).on('error', () => {});
  try {
    await client.connect();
    const { rows } = await client.query<{ pid: number; dateStyle: string }>(
      `SELECT pg_backend_pid() AS pid, current_setting('DateStyle') AS "dateStyle"`,
    );
    // A pooler makes up the process id that it greets a client with.
    const isPooler = rows[0].pid !== client.processID;
    return { isPooler, hasOtherDateStyle: !rows[0].dateStyle.startsWith('ISO') };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot connect to Postgres at ${client.host}:${client.port}: ${message || code}`, {
      cause: error,
    });
  } finally {
    void client.end();
  }
}
