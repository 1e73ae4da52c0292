import { Inject, Injectable, Logger } from '@nestjs/common';
import { hostname } from 'node:os';
import { Subject } from 'rxjs';
import { Routine } from '../concurrency/routine.js';
import { Database } from '../database/database.js';
import { isPassingFailure } from '../database/outage.js';
import { SETTINGS, type Settings } from '../options/module.options.js';
import { Commits } from '../store/commits.js';
import { ProcessIdentity } from '../store/process-identity.js';
import { ListeningConnection } from './listening-connection.js';
import { heartbeat, join, leave, removeAll, takeLock } from './membership.sql.js';

const HEARTBEAT_MS = 1000;

/** A heartbeat that takes this long means that the others may not have been able to speak either. */
const STALL_MS = 2000;

/** Keeps this process known to be alive, and finds the ones that are not. */
@Injectable()
export class Membership {
  /** Fires when some process's tasks have lost their owner. */
  readonly deaths = new Subject<void>();
  private readonly logger = new Logger('A2aMembership');
  private readonly routine = new Routine('A2aMembership', HEARTBEAT_MS, () => this.beat());
  private connection?: ListeningConnection;
  /** Since when this process has been in touch with the database without a break. */
  private inTouchSince?: number;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly process: ProcessIdentity,
    private readonly commits: Commits,
  ) {}

  /** Whether other processes' commits are announced. If not, they have to be polled for. */
  get isListening(): boolean {
    return this.connection?.isBroken === false;
  }

  async start(): Promise<void> {
    // The embedded database's folder lock has shown that nobody else is alive.
    if (this.database.server.kind === 'embedded') await this.database.query(removeAll);
    await this.join();
    await this.listen();
    this.routine.start();
  }

  async stop(): Promise<void> {
    const stopped = this.routine.stop();
    if (this.process.id) await this.database.query(leave, [this.process.id]).catch(() => {});
    await this.connection?.close();
    await stopped;
    await this.connection?.close();
  }

  private async join(): Promise<void> {
    const [{ id }] = await this.database.query<{ id: number }>(join, [
      `${hostname()}:${process.pid}`,
      this.settings.role,
    ]);
    this.process.id = id;
  }

  private async listen(): Promise<void> {
    const { directConfig } = this.database.server;
    if (!directConfig) return;
    const connection = new ListeningConnection(
      directConfig,
      (sender, key) => sender !== this.process.id && this.commits.elsewhere.next(key),
      () => this.routine.hurry(),
    );
    this.inTouchSince = undefined;
    try {
      await connection.open();
      await connection.query(takeLock, [this.process.id]);
    } catch (error) {
      void connection.close();
      throw error;
    }
    this.connection = connection;
    this.commits.missed.next();
  }

  private async beat(): Promise<void> {
    try {
      if (!this.isListening) await this.listen();
      const sent = performance.now();
      this.inTouchSince ??= sent;
      const values = [this.process.id, sent - this.inTouchSince];
      const [{ alive, dead }] = await (this.connection ?? this.database).query<{ alive: boolean; dead: string[] }>(
        heartbeat,
        values,
      );
      if (performance.now() - sent > STALL_MS) this.inTouchSince = undefined;
      if (dead.length > 0) this.logger.warn(`Taking over from processes that stopped: ${dead.join(', ')}`);
      if (!alive) await this.rejoin();
      if (dead.length > 0 || !alive) this.deaths.next();
    } catch (error) {
      this.inTouchSince = undefined;
      void this.connection?.close();
      if (!isPassingFailure(error)) throw error;
    }
  }

  private async rejoin(): Promise<void> {
    if (!this.routine.isStarted) return;
    this.logger.warn('This process was taken for dead and has lost its running tasks. It joins again');
    await this.join();
    this.process.lost.next();
    await this.connection?.query(takeLock, [this.process.id]);
  }
}
