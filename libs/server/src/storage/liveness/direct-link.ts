import { Injectable, Logger } from '@nestjs/common';
import { Routine } from '../../concurrency/routine.js';
import { Database } from '../database/database.js';
import { LivenessTimes } from '../liveness-times.js';
import { ProcessIdentity } from '../process-identity.js';
import { JOBS_CHANNEL } from '../queues/postgres.backend.js';
import { Queues } from '../queues/queues.js';
import { CHANNEL } from '../sql/fragments.js';
import { StorageSettings } from '../storage.settings.js';
import { Commits } from '../tasks/commits.js';
import { DirectConnection, type ChannelHandlers } from './direct-connection.js';
import { takeLock } from './membership.sql.js';

const RETRY_MS = 500;

/** Keeps this process's one direct connection open, where the server can be reached directly. */
@Injectable()
export class DirectLink {
  readonly routine = new Routine('A2aDirectLink', RETRY_MS, () => this.listen());
  private readonly logger = new Logger('A2aDirectLink');
  private latest?: DirectConnection;
  private isOpen = false;
  private hasWarned = false;

  constructor(
    private readonly settings: StorageSettings,
    private readonly times: LivenessTimes,
    private readonly database: Database,
    private readonly process: ProcessIdentity,
    private readonly commits: Commits,
    private readonly queues: Queues,
  ) {}

  /** Undefined unless it listens and holds this process's lock. */
  get connection(): DirectConnection | undefined {
    return this.isOpen && !this.latest?.isBroken ? this.latest : undefined;
  }

  /** Rejects if the first connection fails, which is more likely a wrong setting than an outage. */
  async start(): Promise<void> {
    if (!this.database.server.directConfig) return;
    await this.connect();
    this.routine.start();
  }

  stop(): void {
    void this.routine.stop();
    this.latest?.close();
  }

  private async listen(): Promise<void> {
    if (this.connection) return;
    try {
      await this.connect();
      this.hasWarned = false;
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      if (!this.hasWarned && this.routine.isStarted) this.logger.warn(`Cannot listen for changes: ${message || code}`);
      this.hasWarned = true;
    }
  }

  private async connect(): Promise<void> {
    const config = this.database.server.directConfig!;
    const connection = new DirectConnection(config, this.times.directSilenceMs, this.handlers(), () =>
      this.routine.hurry(),
    );
    this.latest = connection;
    this.isOpen = false;
    try {
      await connection.open();
      await connection.query(takeLock, [this.process.id]);
    } catch (error) {
      connection.close();
      throw error;
    }
    this.isOpen = true;
    this.commits.missed.next();
    this.queues.wake();
  }

  private handlers(): ChannelHandlers {
    const onTaskChange = (payload: string): void => {
      const [sender, key] = payload.split(' ');
      if (Number(sender) !== this.process.id) this.commits.elsewhere.next(key);
    };
    const takesJobs = this.queues.kind === 'postgres' && this.settings.role !== 'api';
    return {
      [this.database.server.schema.of(CHANNEL)]: onTaskChange,
      ...(takesJobs && { [JOBS_CHANNEL]: (queue: string) => this.queues.wake(queue) }),
    };
  }
}
