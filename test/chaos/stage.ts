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
  until,
  type Environment,
  type TestDatabase,
} from '../support/index.js';
import { shortened } from './bulk.js';
import { CALLERS, CONTAINER, type Evidence, type Notice, type StepNote } from './evidence.js';
import { Losses } from './losses.js';
import { MemoryWatch } from './memory-watch.js';
import type { ProxyCommand } from './proxy.thread.js';
import { Standby } from './standby.js';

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

const END_OTHER_SESSIONS = `
  SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`;

/** The servers and processes of one trial, all on loopback and all its own. */
export class Stage {
  postgres!: PostgresCluster;
  database!: TestDatabase;
  standby!: Standby;
  redis?: RedisServer;
  webhook!: RecordingWebhook;
  /** Whether the webhook answers 503. */
  webhookRefuses = false;
  readonly notices: Notice[] = [];
  readonly losses = new Losses();
  /** Is called when a failover's losses are known, before any process can meet them. */
  onFailover?: () => void;
  readonly seats: Seat[] = [];
  /** The seat that faults strike, where it is not left to chance. */
  target?: Seat;
  private proxy?: Worker;
  private proxyUrl = '';
  private readonly programs: Program[] = [];
  private readonly killed = new Set<Program>();
  private readonly memory = new MemoryWatch();
  private readonly changedAfterEnd = new Set<string>();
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
    this.standby = new Standby(this.postgres, this.database);
    this.proxy = new Worker(resolve('dist/test/chaos/proxy.thread.js'), { workerData: this.database.url });
    [this.proxyUrl] = (await once(this.proxy, 'message')) as [string];
    if (backend === 'redis') this.redis = await RedisServer.create();
    this.webhook = await RecordingWebhook.start(({ path, headers, body }, response) => {
      // Its own record would keep every large body.
      this.webhook.deliveries.length = 0;
      if (this.webhookRefuses) return response.writeHead(503).end();
      this.notices.push({
        address: path.slice(1),
        id: decodeJwt(headers['a2a-notification-signature'] as string).jti!,
        body: shortened(body),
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
    this.memory.read();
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
  async network(command: ProxyCommand): Promise<void> {
    this.proxy!.postMessage(command);
    await once(this.proxy!, 'message');
  }

  /** Puts the standby in the primary's place. The processes reach neither while what it lacks is measured. */
  async failOver(): Promise<void> {
    await this.network('stall');
    await until(async () => (await this.database.query(END_OTHER_SESSIONS)).length === 0);
    await this.readWitness();
    await this.losses.measure(this.database, () => this.standby.promote());
    this.onFailover?.();
    await this.network('cut');
    await this.network('resume');
  }

  async flushRedis(): Promise<void> {
    const client = new Redis(this.redis!.url);
    await client.flushall().finally(() => client.disconnect());
  }

  async records(): Promise<Omit<Evidence, 'dealings' | 'listings'>> {
    const lines = readFileSync(this.journal, 'utf8').split('\n').slice(0, -1);
    await this.readWitness();
    const exits = this.programs.filter((program) => !program.running && !this.killed.has(program));
    return {
      notices: this.notices,
      steps: lines.map((line) => JSON.parse(line) as StepNote),
      changedAfterEnd: [...this.changedAfterEnd],
      peaks: this.memory.read(),
      losses: this.losses.ofTasks,
      lostRuns: this.losses.runs,
      processErrors: [
        ...this.programs.flatMap(({ output }) => output.match(/ERROR .*(\n.*)?/g) ?? []),
        ...(await Promise.all(exits.map(describeExit))),
      ],
    };
  }

  async close(): Promise<void> {
    this.memory.stop();
    await Promise.all([...this.programs.map((program) => program.kill()), this.standby?.stop()]);
    await Promise.all([this.proxy?.terminate(), this.redis?.remove(), this.postgres?.remove(), this.webhook?.close()]);
    removeFolder(this.folder);
  }

  private async readWitness(): Promise<void> {
    const rows = await this.database.query<{ key: string }>('SELECT key FROM changed_after_end');
    for (const { key } of rows) this.changedAfterEnd.add(key);
  }

  private async memberPids(condition: string): Promise<number[]> {
    const rows = await this.database.query<{ name: string }>(`SELECT name FROM a2a.process WHERE ${condition}`);
    return rows.map(({ name }) => Number(name.split(':').at(-1)));
  }

  private async spawn(role: Role, env: Environment = {}): Promise<Program> {
    const program = await Program.spawn(this.script, {
      NODE_OPTIONS: `--max-old-space-size=${CONTAINER.heapMib}`,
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
    this.memory.add(program);
    return program;
  }

  private ready(program: Program): Promise<void> {
    return program.ready(() => program.isReady(), 120_000);
  }
}

async function describeExit({ exited, output }: Program): Promise<string> {
  const { code, signal } = await exited;
  return `A process ended by itself, with ${signal ?? `code ${code}`}: ${output.slice(-2000)}`;
}
