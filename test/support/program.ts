import { fileOf } from './bundles.js';
import { Child } from './child.js';
import { freePort, LOOPBACK } from './loopback.js';
import { NODE_FLAGS } from './node-flags.js';

export const PROBE = 'dist/test/probe/main.js';
export const SAMPLE_AGENT = 'dist/apps/sample-agent/src/main.js';

export type Environment = Record<string, string | undefined>;

/** A built program as a process of its own. It gets `env` and none of the developer's settings. */
export class Program extends Child {
  readonly url: string;

  private constructor(
    private readonly script: string,
    file: string,
    readonly port: number,
    private readonly env: Environment,
  ) {
    const { PATH, HOME, TMPDIR, TEST_ADAPTER } = process.env;
    super(process.execPath, [...NODE_FLAGS, file], {
      env: { PATH, HOME, TMPDIR, PROBE_ADAPTER: TEST_ADAPTER, NO_COLOR: '1', ...env, PORT: `${port}` },
    });
    this.url = `http://${LOOPBACK}:${port}`;
  }

  /** Does not wait: for a program that should fail to boot, or that serves no HTTP. */
  static async spawn(script: string, env: Environment = {}): Promise<Program> {
    return new Program(script, await fileOf(script), env.PORT ? Number(env.PORT) : await freePort(), env);
  }

  /** Resolves once `/health/ready` answers 200. */
  static async start(script: string, env: Environment = {}): Promise<Program> {
    const program = await Program.spawn(script, env);
    await program.ready(() => program.isReady());
    return program;
  }

  async isReady(): Promise<boolean> {
    const response = await fetch(`${this.url}/health/ready`, { signal: AbortSignal.timeout(5000) });
    await response.arrayBuffer();
    return response.ok;
  }

  /** Ends this process if it still runs, and starts another with the same port and environment. */
  async restart(signal?: NodeJS.Signals): Promise<Program> {
    await this.kill(signal);
    return Program.start(this.script, { ...this.env, PORT: `${this.port}` });
  }
}
