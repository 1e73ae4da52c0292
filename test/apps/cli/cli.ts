import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { resolve } from 'node:path';
import { until, type Environment } from '../../support/index.js';
import { NODE_FLAGS } from '../../support/node-flags.js';

export const BINARY = resolve('dist/apps/cli/src/main.js');

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface CliOptions {
  env?: Environment;
  cwd?: string;
  binary?: string;
}

/** The built `nest-a2a` as a process, with none of the developer's settings. */
export class Cli {
  stdout = '';
  stderr = '';
  readonly ended: Promise<Outcome>;
  private readonly process: ChildProcessWithoutNullStreams;
  private running = true;

  constructor(args: string[], { env, cwd, binary = BINARY }: CliOptions = {}) {
    const { PATH, HOME, TMPDIR } = process.env;
    this.process = spawn(process.execPath, [...NODE_FLAGS, binary, ...args], {
      cwd,
      env: { PATH, HOME, TMPDIR, NO_COLOR: '1', ...env },
    });
    this.process.stdin.on('error', () => {});
    this.process.stdout.setEncoding('utf8').on('data', (text: string) => (this.stdout += text));
    this.process.stderr.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    this.ended = new Promise((done) => {
      this.process.on('close', (code) => {
        this.running = false;
        done({ code, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  static run(args: string[], options: CliOptions & { input?: string | Buffer } = {}): Promise<Outcome> {
    return new Cli(args, options).endInput(options.input);
  }

  /** Starts `serve` on a free port. */
  static async serve(args: string[], options: CliOptions): Promise<Cli & { url: string }> {
    const server = new Cli(['serve', '--port', '0', ...args], options);
    const [, url] = await server.shows(/(?:Listening at|Health:) (http:\/\/[\d.:]+\d)/);
    return Object.assign(server, { url });
  }

  type(line: string): void {
    this.process.stdin.write(`${line}\n`);
  }

  endInput(input?: string | Buffer): Promise<Outcome> {
    this.process.stdin.end(input);
    return this.ended;
  }

  signal(signal: NodeJS.Signals): Promise<Outcome> {
    this.process.kill(signal);
    return this.ended;
  }

  /** Waits for output on either stream. Fails with all of it, leaving nothing running, if that does not come. */
  async shows(pattern: RegExp): Promise<RegExpExecArray> {
    const match = (): RegExpExecArray | null => pattern.exec(this.stdout) ?? pattern.exec(this.stderr);
    await until(() => match() ?? !this.running, 50_000).catch(() => this.signal('SIGKILL'));
    if (!match()) throw new Error(`No ${pattern} in:\n${this.stdout}${this.stderr}`);
    return match()!;
  }
}
