import { Redis } from 'ioredis';
import { decodeJwt } from 'jose';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import {
  createDatabase,
  PostgresCluster,
  Program,
  RecordingWebhook,
  RedisServer,
  removeFolder,
  scratchFolder,
  type Environment,
  type TestDatabase,
} from '../support/index.js';
import { CALLERS, type Evidence, type Notice, type StepNote } from './evidence.js';
import type { ProxyCommand } from './proxy.thread.js';

export type Backend = 'postgres' | 'redis';
export type Role = 'api' | 'worker';

/** A place for one process, which a fault may fill with another. */
export interface Seat {
  role: Role;
  program: Program;
}

/** Sees a change that no caller happened to look at. */
const WITNESS = `
  CREATE TABLE changed_after_end (key uuid);
  CREATE FUNCTION note_change() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO public.changed_after_end VALUES (OLD.key); RETURN NULL; END';
  CREATE TRIGGER witness AFTER UPDATE ON a2a.task FOR EACH ROW
    WHEN (OLD.state ~ '_(COMPLETED|FAILED|CANCELED|REJECTED)$' AND (NEW.state <> OLD.state OR NEW.seq <> OLD.seq))
    EXECUTE FUNCTION note_change()`;

/** The servers and processes of one trial, all on loopback and all its own. */
export class Stage {
  postgres!: PostgresCluster;
  database!: TestDatabase;
  redis?: RedisServer;
  webhook!: RecordingWebhook;
  /** Whether the webhook answers 503. */
  webhookRefuses = false;
  readonly notices: Notice[] = [];
  readonly seats: Seat[] = [];
  /** The seat that faults strike, where it is not left to chance. */
  target?: Seat;
  private proxy?: Worker;
  private proxyUrl = '';
  private readonly programs: Program[] = [];
  private readonly killed = new Set<Program>();
  private readonly folder = scratchFolder();
  private readonly journal = join(this.folder, 'journal');
  private readonly holdFile = join(this.folder, 'hold');

  constructor(private readonly script: string) {}

  get apis(): string[] {
    return this.seats.filter(({ role }) => role === 'api').map(({ program }) => `${program.url}/a2a`);
  }

  async open(backend: Backend): Promise<void> {
    writeFileSync(this.journal, '');
    this.postgres = await PostgresCluster.create();
    this.database = await createDatabase(this.postgres.url);
    this.proxy = new Worker(resolve('dist/test/chaos/proxy.thread.js'), { workerData: this.database.url });
    [this.proxyUrl] = (await once(this.proxy, 'message')) as [string];
    if (backend === 'redis') this.redis = await RedisServer.create();
    this.webhook = await RecordingWebhook.start(({ path, headers, body }, response) => {
      if (this.webhookRefuses) return response.writeHead(503).end();
      this.notices.push({
        address: path.slice(1),
        id: decodeJwt(headers['a2a-notification-signature'] as string).jti!,
        body,
      });
      return response.end();
    });
    for (const role of ['api', 'api', 'worker', 'worker'] as const)
      this.seats.push({ role, program: await this.spawn(role) });
    await Promise.all(this.seats.map(({ program }) => this.ready(program)));
    await this.database.query(WITNESS);
  }

  /** Ends a seat's process with a signal, and starts another on the same port. */
  async replace(seat: Seat, signal: NodeJS.Signals): Promise<void> {
    const { program, role } = seat;
    this.killed.add(program);
    await program.kill(signal);
    seat.program = await this.spawn(role, { PORT: `${program.port}` });
    await this.ready(seat.program);
  }

  /** Makes every turn wait at its start until `release`. */
  hold(): void {
    writeFileSync(this.holdFile, '');
  }

  release(): void {
    rmSync(this.holdFile, { force: true });
  }

  /** The seats whose processes own durable tasks. */
  async busyWorkers(): Promise<Seat[]> {
    const pids = await this.memberPids('id IN (SELECT process_id FROM a2a.task WHERE durable)');
    return this.seats.filter(({ program }) => pids.includes(program.pid!));
  }

  async hasGivenUpTheKilled(): Promise<boolean> {
    const pids = await this.memberPids('true');
    return [...this.killed].every(({ pid }) => !pids.includes(pid!));
  }

  /** Acts on every connection between the processes and Postgres. */
  network(command: ProxyCommand): void {
    this.proxy!.postMessage(command);
  }

  async flushRedis(): Promise<void> {
    const client = new Redis(this.redis!.url);
    await client.flushall().finally(() => client.disconnect());
  }

  async records(): Promise<Pick<Evidence, 'notices' | 'steps' | 'changedAfterEnd' | 'processErrors'>> {
    const lines = readFileSync(this.journal, 'utf8').split('\n').slice(0, -1);
    const changed = await this.database.query<{ key: string }>('SELECT DISTINCT key FROM changed_after_end');
    const exits = this.programs.filter((program) => !program.running && !this.killed.has(program));
    return {
      notices: this.notices,
      steps: lines.map((line) => JSON.parse(line) as StepNote),
      changedAfterEnd: changed.map(({ key }) => key),
      processErrors: [
        ...this.programs.flatMap(({ output }) => output.match(/ERROR .*(\n.*)?/g) ?? []),
        ...exits.map(({ output }) => `A process ended by itself: ${output.slice(-2000)}`),
      ],
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.programs.map((program) => program.kill()));
    await Promise.all([this.proxy?.terminate(), this.redis?.remove(), this.postgres?.remove(), this.webhook?.close()]);
    removeFolder(this.folder);
  }

  private async memberPids(condition: string): Promise<number[]> {
    const rows = await this.database.query<{ name: string }>(`SELECT name FROM a2a.process WHERE ${condition}`);
    return rows.map(({ name }) => Number(name.split(':').at(-1)));
  }

  private async spawn(role: Role, env: Environment = {}): Promise<Program> {
    const program = await Program.spawn(this.script, {
      DATABASE_URL: this.proxyUrl,
      REDIS_URL: this.redis?.url,
      A2A_ROLE: role,
      A2A_TOKENS: CALLERS.map((caller) => `${caller}:${caller}-token`).join(),
      A2A_PUSH_ALLOW: new URL(this.webhook.url).host,
      JOURNAL: this.journal,
      HOLD: this.holdFile,
      ...env,
    });
    this.programs.push(program);
    return program;
  }

  private ready(program: Program): Promise<void> {
    return program.ready(() => program.isReady(), 120_000);
  }
}
