import { realpathSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  Child,
  freePort,
  installed,
  LOOPBACK,
  removeFolder,
  unprivilegedUser,
  until,
  type PostgresCluster,
  type TestDatabase,
} from '../support/index.js';

const CATCH_UP_MS = 120_000;
const BACKUP_FLAGS = ['--checkpoint=fast', '--no-sync', '--write-recovery-conf', '--create-slot', '--slot=standby'];

/** An asynchronous standby of a cluster. Its folder is beside the cluster's, and is removed with it. */
export class Standby {
  private program?: Child;
  private primaryFolder = '';

  constructor(
    private readonly primary: PostgresCluster,
    private readonly database: TestDatabase,
  ) {}

  private get folder(): string {
    return `${this.primaryFolder}.standby`;
  }

  /** Resolves once it receives commits as they are made. */
  async start(): Promise<void> {
    const [{ data_directory }] = await this.database.query<{ data_directory: string }>('SHOW data_directory');
    this.primaryFolder = data_directory;
    const copy = this.run('pg_basebackup', ['--dbname', this.primary.url, ...BACKUP_FLAGS]);
    if ((await copy.exited).code !== 0) throw new Error(`pg_basebackup failed:\n${copy.output}`);
    const server = this.run('postgres', ['-h', LOOPBACK, '-p', `${await freePort()}`, '-k', '']);
    await server.ready(() => server.output.includes('ready to accept read-only connections'), CATCH_UP_MS);
    const streaming = "SELECT FROM pg_stat_replication WHERE state = 'streaming'";
    await until(async () => (await this.database.query(streaming)).length > 0, CATCH_UP_MS);
  }

  /** It receives nothing from now on. */
  async stop(): Promise<void> {
    await this.program?.kill('SIGQUIT');
  }

  /** Crashes the primary, and serves what the standby had received on the primary's port. */
  async promote(): Promise<void> {
    await this.primary.crash();
    removeFolder(this.primaryFolder);
    for (const file of ['standby.signal', 'postgresql.auto.conf']) rmSync(join(this.folder, file));
    renameSync(this.folder, this.primaryFolder);
    await this.primary.start();
  }

  private run(name: string, args: string[]): Child {
    const path = join(dirname(realpathSync(installed('postgres')!)), name);
    const options = { ...unprivilegedUser(), cwd: dirname(this.folder), env: { LC_ALL: 'C' } };
    return (this.program = new Child(path, ['-D', this.folder, ...args], options));
  }
}
