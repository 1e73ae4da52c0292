import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child } from './child.js';
import { installed } from './installed.js';
import { freePort, LOOPBACK } from './loopback.js';
import { unprivilegedUser } from './postgres-cluster.js';
import { removeFolder, scratchFolder } from './scratch.js';

const program = installed('pgbouncer');

export const hasPgBouncer = program !== undefined;

export interface PgBouncer {
  url: string;
  remove(): Promise<void>;
}

/** PgBouncer in transaction mode before one database. It hands its few sessions round, so nothing can rely on one. */
export async function startPgBouncer(databaseUrl: string): Promise<PgBouncer> {
  const { hostname, port, pathname, username, password } = new URL(databaseUrl);
  const [folder, listenPort] = [scratchFolder(), await freePort()];
  const login = `user=${username}${password && ` password=${decodeURIComponent(password)}`}`;
  const settings = `
[databases]
agent = host=${hostname} port=${port || 5432} dbname=${pathname.slice(1)} ${login}
[pgbouncer]
listen_addr = ${LOOPBACK}
listen_port = ${listenPort}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
`;
  chmodSync(folder, 0o755);
  writeFileSync(join(folder, 'pgbouncer.ini'), settings);
  const server = new Child(program!, [join(folder, 'pgbouncer.ini')], unprivilegedUser());
  await server.ready(() => server.output.includes('process up'));
  return {
    url: `postgres://${username}@${LOOPBACK}:${listenPort}/agent`,
    remove: () => server.kill().then(() => removeFolder(folder)),
  };
}
