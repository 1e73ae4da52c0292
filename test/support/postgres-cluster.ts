import { execFileSync } from 'node:child_process';
import { chownSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Child } from './child.js';
import { installed } from './installed.js';
import { freePort, LOOPBACK } from './loopback.js';
import { removeFolder, scratchFolder } from './scratch.js';

const initdbPath = installed('postgres');
const programs = initdbPath && dirname(realpathSync(initdbPath));

/** Whether a test can have a cluster of its own, to crash or to configure. */
export const canStartPostgres = programs !== undefined;

/** Postgres and PgBouncer refuse to run as root. */
export function unprivilegedUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const idOf = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: idOf('-u'), gid: idOf('-g') };
}

/** A throwaway Postgres on a loopback port, with the server's default durability unless `settings` say otherwise. */
export class PostgresCluster {
  readonly url: string;
  private readonly folder = scratchFolder();
  private readonly user = unprivilegedUser();
  private server?: Child;

  private constructor(
    readonly port: number,
    private readonly settings: Record<string, string>,
  ) {
    this.url = `postgres://postgres@${LOOPBACK}:${port}/postgres`;
    if (this.user) chownSync(this.folder, this.user.uid, this.user.gid);
  }

  static async create(settings: Record<string, string> = {}): Promise<PostgresCluster> {
    const cluster = new PostgresCluster(await freePort(), settings);
    const initdb = cluster.run('initdb', ['-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync']);
    if ((await initdb.exited).code !== 0) throw new Error(`initdb failed:\n${initdb.output}`);
    await cluster.start();
    return cluster;
  }

  /** Starts the server again after `crash()` or `stop()`, with the same data and port. */
  async start(): Promise<void> {
    const settings = { listen_addresses: LOOPBACK, port: this.port, unix_socket_directories: '', ...this.settings };
    const args = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
    const server = (this.server = this.run('postgres', args));
    await server.ready(() => server.output.includes('ready to accept connections'));
  }

  /** Ends the server with no checkpoint and no goodbye, so that the next start runs crash recovery. */
  async crash(): Promise<void> {
    await this.server?.kill('SIGQUIT');
  }

  async stop(): Promise<void> {
    await this.server?.kill('SIGINT');
  }

  async remove(): Promise<void> {
    await this.crash();
    removeFolder(this.folder);
  }

  private run(program: string, args: string[]): Child {
    if (!programs) throw new Error('Postgres is not installed. Put initdb on PATH, or its folder in TEST_POSTGRES_BIN');
    const options = { ...this.user, cwd: this.folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
    return new Child(join(programs, program), ['-D', join(this.folder, 'data'), ...args], options);
  }
}
