import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { until } from './until.js';

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** A process that a test started. */
export class Child {
  /** Everything written to stdout and stderr so far. */
  output = '';
  readonly exited: Promise<Exit>;
  private readonly process: ChildProcess;
  private exit?: Exit;

  constructor(command: string, args: string[], options: SpawnOptions = {}) {
    this.process = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => (this.output += text));
    }
    this.process.on('error', (error) => (this.output += error.message));
    this.exited = new Promise((resolve) => {
      this.process.on('close', (code, signal) => resolve((this.exit = { code, signal })));
    });
  }

  get pid(): number | undefined {
    return this.process.pid;
  }

  get running(): boolean {
    return !this.exit;
  }

  signal(signal: NodeJS.Signals): void {
    this.process.kill(signal);
  }

  /** Sends the signal, SIGKILL unless told, and waits for the process to end. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<Exit> {
    this.signal(signal);
    return this.exited;
  }

  /** Waits for `isReady`. Fails with the process's output, leaving nothing running, if it ends or hangs first. */
  async ready(isReady: () => boolean | Promise<boolean>, timeoutMs = 100_000): Promise<void> {
    await until(() => !this.running || isReady(), timeoutMs).catch(() => this.kill());
    if (!this.running) throw new Error(`${this.process.spawnargs.join(' ')} did not start:\n${this.output}`);
  }
}
