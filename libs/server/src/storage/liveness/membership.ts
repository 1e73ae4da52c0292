import { Injectable, Logger } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { Subject } from 'rxjs';
import { Routine } from '../../concurrency/routine.js';
import { succeedsWithin } from '../../concurrency/within.js';
import { Database } from '../database/database.js';
import { isOutage, isPassingFailure } from '../database/outage.js';
import { LivenessTimes } from '../liveness-times.js';
import { ProcessIdentity } from '../process-identity.js';
import { StorageSettings } from '../storage.settings.js';
import { Commits } from '../tasks/commits.js';
import type { DirectConnection } from './direct-connection.js';
import { DirectLink } from './direct-link.js';
import { heartbeat, leave, removeAll } from './membership.sql.js';

type Heard = { wasKnown: boolean; dead: string[]; era: string | null };

/** Keeps this process known to be alive, and finds the ones that are not. */
@Injectable()
export class Membership {
  /** Fires when some process's tasks have lost their owner. */
  readonly deaths = new Subject<void>();
  private readonly logger = new Logger('A2aMembership');
  private readonly routine: Routine;
  private introduction: unknown[] = [];
  private era?: string;
  /** Since when this process has been in touch with the database without a break, and over what. */
  private inTouch?: { since: number; over?: DirectConnection };

  constructor(
    private readonly settings: StorageSettings,
    private readonly times: LivenessTimes,
    private readonly database: Database,
    private readonly link: DirectLink,
    private readonly process: ProcessIdentity,
    private readonly commits: Commits,
  ) {
    this.routine = new Routine('A2aMembership', times.heartbeatMs, () => this.round());
  }

  /** Whether other processes' commits are announced. If not, they have to be polled for. */
  get hearsChanges(): boolean {
    const { connection } = this.link;
    return connection !== undefined && this.inTouch?.over === connection;
  }

  /** A routine that looks for work which should be moving and is not: every few seconds, and at once when a process dies. */
  sweeping(name: string, sweep: () => Promise<void>): Routine {
    const routine = new Routine(name, this.times.sweepMs, sweep);
    this.deaths.subscribe(() => routine.hurry());
    return routine;
  }

  async start(agentIds: string[]): Promise<void> {
    this.introduction = [`${hostname()}:${globalThis.process.pid}`, this.settings.role, new Date(), agentIds];
    // The embedded database's folder lock has shown that nobody else is alive.
    if (this.database.server.kind === 'embedded') await this.database.query(removeAll);
    await this.link.start();
    await this.beat();
    this.routine.start();
  }

  async stop(): Promise<void> {
    const wasStarted = this.routine.isStarted;
    const stopped = this.routine.stop();
    // The lock goes first, so that the others soon notice even if the row cannot be removed.
    this.link.stop();
    await stopped;
    if (wasStarted) await this.database.query(leave, [this.process.id]);
  }

  /** It does not wait for a connection that has stalled: the next heartbeat goes over another. */
  private async round(): Promise<void> {
    const beat = this.beat().catch((error: unknown) => {
      this.inTouch = undefined;
      if (!isOutage(error) && !isPassingFailure(error)) this.logger.error(error);
    });
    if (await succeedsWithin(this.times.stallMs, beat)) return;
    this.inTouch = undefined;
    this.routine.hurry();
  }

  private async beat(): Promise<void> {
    const { connection } = this.link;
    const { shortestSilenceMs, longestSilenceMs, stallMs } = this.times;
    const over = connection?.isBusy ? undefined : connection;
    const now = performance.now();
    // A connection that had to be replaced may have gone for the same reason as everybody else's.
    if (!this.inTouch || this.inTouch.over !== over) this.inTouch = { since: now, over };
    const self = [this.process.id, over !== undefined, now - this.inTouch.since, ...this.introduction];
    // The embedded database crashes whenever its process is killed, and loses nothing by it.
    const nextEra = this.database.server.kind === 'embedded' ? '' : randomUUID();
    const values = [...self, shortestSilenceMs, longestSilenceMs, nextEra];
    const [{ wasKnown, dead, era }] = await (over ?? this.database).query<Heard>(heartbeat, values);
    this.process.heardAt = Math.max(this.process.heardAt, now);
    if (performance.now() - now > stallMs) this.inTouch = undefined;
    this.noteEra(era);
    if (dead.length > 0) {
      this.logger.warn(`Taking over from processes that stopped: ${dead.join(', ')}`);
      this.deaths.next();
    }
    if (!wasKnown && this.routine.isStarted) {
      // It keeps its id, and with it the tasks that it has accepted since. The fence shuts it out of the others.
      this.logger.warn('This process was taken for dead and has joined again. Its running tasks were taken from it');
      this.process.rejoinedAt = performance.now();
      this.commits.missed.next();
    }
  }

  /** The era is null for a heartbeat that met another which was beginning it. */
  private noteEra(era: string | null): void {
    const known = this.era;
    if (era === null || era === known) return;
    this.era = era;
    if (known === undefined) return;
    this.logger.warn('The database has crashed or failed over. Checking what it may have lost');
    this.commits.missed.next();
  }
}
