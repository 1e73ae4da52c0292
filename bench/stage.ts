import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import {
  createDatabase,
  PostgresCluster,
  PROBE,
  Program,
  RedisServer,
  until,
  type Environment,
  type TestDatabase,
} from '../test/support/index.js';
import { SECOND_TOKEN, TOKEN } from './callers/http.js';

export const BENCH_AGENT = 'dist/bench/peers/bench-agent.js';
const SDK_AGENT = 'dist/bench/peers/sdk-agent.js';
const SDK_MIGRATIONS = 'node_modules/@a2a-js/sdk/dist/cli/a2a_db.js';
const MEMORY_REPORT = pathToFileURL('dist/bench/peers/memory-report.js');
const NODE_OPTIONS = `--expose-gc --import ${MEMORY_REPORT.href}`;

/** The servers of one suite: a Postgres of its own with default settings, and whatever the suite starts. */
export class Stage {
  private readonly databases: TestDatabase[] = [];
  private readonly endings: (() => unknown)[] = [];

  private constructor(private readonly cluster: PostgresCluster) {}

  static async create(): Promise<Stage> {
    return new Stage(await PostgresCluster.create({ max_connections: '300' }));
  }

  onEnd(ending: () => unknown): void {
    this.endings.unshift(ending);
  }

  async end(): Promise<void> {
    for (const ending of this.endings) await ending();
    await this.cluster.remove();
  }

  async database(): Promise<TestDatabase> {
    const database = await createDatabase(this.cluster.url);
    this.databases.push(database);
    return database;
  }

  /** The SDK's store scans its table until it has statistics. */
  readonly analyze = async (): Promise<void> => {
    for (const database of this.databases) await database.query('ANALYZE');
  };

  async redis(): Promise<RedisServer> {
    const redis = await RedisServer.create();
    this.onEnd(() => redis.remove());
    return redis;
  }

  async program(script: string, env: Environment = {}): Promise<Program> {
    const program = await Program.start(script, {
      NODE_ENV: 'production',
      A2A_SECRET: 'a throwaway secret for the benchmark',
      NODE_OPTIONS,
      A2A_TOKENS: `bench:${TOKEN},second:${SECOND_TOKEN}`,
      ...env,
    });
    this.onEnd(() => program.kill());
    return program;
  }

  /** On a database of its own, unless `env` names one. */
  async agent(env: Environment = {}, script = PROBE): Promise<Program> {
    return this.program(script, { DATABASE_URL: env.DATABASE_URL ?? (await this.database()).url, ...env });
  }

  /** With the heap that Node has in a container of 1 GiB. */
  contained(env: Environment = {}, script = PROBE): Promise<Program> {
    return this.agent({ NODE_OPTIONS: `${NODE_OPTIONS} --max-old-space-size=512`, ...env }, script);
  }

  async sdkOnPostgres(env: Environment = {}): Promise<Program> {
    const { url } = await this.database();
    execFileSync(process.execPath, [SDK_MIGRATIONS, 'upgrade', '--url', url]);
    return this.program(SDK_AGENT, { DATABASE_URL: url, ...env });
  }

  sdkInMemory(): Promise<Program> {
    return this.program(SDK_AGENT);
  }
}

type MemoryReport = NodeJS.MemoryUsage & { peakRss: number };

/** In MiB. */
export async function peakMemoryOf(program: Program): Promise<number> {
  return (await memoryOf(program)).peakRss / 2 ** 20;
}

/** A program's memory after a full garbage collection. */
export async function memoryOf(program: Program): Promise<MemoryReport> {
  program.output = '';
  program.signal('SIGURG');
  const [, json] = await until(() => /^memory (.*)\n/m.exec(program.output));
  return JSON.parse(json) as MemoryReport;
}
