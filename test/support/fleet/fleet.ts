import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Slots } from '../../../libs/server/src/concurrency/slots.js';
import {
  createDatabase,
  createRedis,
  Program,
  removeFolder,
  RpcCaller,
  scratchFolder,
  until,
  type Environment,
  type TestDatabase,
} from '../index.js';
import type { Backend } from './backends.js';

export const TROUBLE_AGENT = 'dist/test/support/fleet/main.js';

/** Tests run side by side, and many boots at once would starve the processes that are up. */
const booting = new Slots(availableParallelism());

export interface Note {
  task: string;
  what: string;
  pid: number;
  at: number;
}

export type Replica = Program & { rpc: RpcCaller };

interface Removable {
  remove(): Promise<unknown>;
}

/** Processes of the trouble agent that share a database and a journal, and whatever else one test starts. */
export class Fleet implements Removable {
  readonly env: Environment;
  database!: TestDatabase;
  private readonly folder = scratchFolder();
  private readonly journal = join(this.folder, 'journal');
  private readonly parts: Removable[] = [];

  private constructor() {
    this.env = { JOURNAL: this.journal };
    writeFileSync(this.journal, '');
  }

  /** Runs a test on a fleet that has no storage yet, and then removes all that was added to it. */
  static async empty(test: (fleet: Fleet) => Promise<void>): Promise<void> {
    const fleet = new Fleet();
    await test(fleet).finally(() => fleet.remove());
  }

  static on(backend: Backend, test: (fleet: Fleet) => Promise<void>): Promise<void> {
    return Fleet.empty(async (fleet) => {
      fleet.database = await fleet.use(createDatabase());
      if (backend === 'redis') await fleet.use(createRedis());
      await test(fleet);
    });
  }

  /** Gives the part's environment to processes that start from now on. */
  async use<Part extends Removable & { env?: Environment }>(starting: Part | Promise<Part>): Promise<Part> {
    const part = await starting;
    this.parts.unshift(part);
    Object.assign(this.env, part.env);
    return part;
  }

  /** Does not wait for the process to be ready. */
  async spawn(env: Environment = {}, script = TROUBLE_AGENT): Promise<Replica> {
    const program = await Program.spawn(script, { ...this.env, ...env });
    this.parts.unshift({ remove: () => program.kill() });
    return Object.assign(program, { rpc: new RpcCaller(program.url) });
  }

  async start(env?: Environment, script?: string): Promise<Replica> {
    await booting.acquire();
    try {
      const replica = await this.spawn(env, script);
      await replica.ready(() => replica.isReady());
      return replica;
    } finally {
      booting.release();
    }
  }

  /** Starts two replicas and a held task, and tells which of them runs it. */
  async startHeldOnPair(env?: Environment): Promise<{ id: string; runner: Replica; other: Replica }> {
    const pair = await Promise.all([this.start(env), this.start(env)]);
    const { id } = await pair[0].rpc.start('', { skill: 'held' });
    const { pid } = await this.noted(id, 'held');
    const [runner, other] = pair[0].pid === pid ? pair : pair.reverse();
    return { id, runner, other };
  }

  notes(task: string, what?: string): Note[] {
    const lines = readFileSync(this.journal, 'utf8').split('\n').slice(0, -1);
    const notes = lines.map((line) => JSON.parse(line) as Note);
    return notes.filter((note) => note.task === task && note.what === (what ?? note.what));
  }

  /** Waits for the nth time that a task's skill notes something. */
  noted(task: string, what: string, nth = 1, timeoutMs?: number): Promise<Note> {
    return until(() => this.notes(task, what).at(nth - 1), timeoutMs);
  }

  release(task: string): void {
    writeFileSync(`${this.journal}.${task}`, '');
  }

  async incidents(task: string): Promise<string[]> {
    const sql = 'SELECT kind FROM a2a.incident WHERE task_key = $1 ORDER BY epoch';
    return (await this.database.query<{ kind: string }>(sql, [task])).map(({ kind }) => kind);
  }

  async remove(): Promise<void> {
    for (const part of this.parts) await part.remove();
    removeFolder(this.folder);
  }
}
