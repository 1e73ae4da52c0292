import { isActive } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { Routine } from '../concurrency/routine.js';
import { Database, type Statement } from '../database/database.js';
import { TaskJobs } from '../queues/task-jobs.js';
import { TaskRecovery } from '../runs/task-recovery.js';
import { TaskRunner } from '../runs/task.runner.js';
import { ProcessIdentity } from '../store/process-identity.js';
import { findOrphans, findOverdueQuestions, findOwned, SWEEP_PAGE, takeUnclaimed } from '../store/sql/sweep.sql.js';
import type { TaskHead } from '../store/task-record.js';
import { TaskReader } from '../store/task.reader.js';
import { Membership } from './membership.js';

const SWEEP_MS = 2000;

/** Finds the tasks that Postgres says should be moving and are not. Every process sweeps; the fence picks one winner. */
@Injectable()
export class Sweeper {
  readonly routine = new Routine('A2aSweeper', SWEEP_MS, () => this.sweep());
  /** The epochs of the tasks that this process owned without a run at the last sweep. */
  private strays = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly process: ProcessIdentity,
    private readonly reader: TaskReader,
    private readonly runner: TaskRunner,
    private readonly recovery: TaskRecovery,
    private readonly jobs: TaskJobs,
    membership: Membership,
  ) {
    membership.deaths.subscribe(() => this.routine.hurry());
  }

  private async sweep(): Promise<void> {
    await this.each(findOrphans, (task) => this.recovery.recover(task, 'takeover'));
    await this.each(findOverdueQuestions, (task) => this.recovery.fail(task, 'No answer came in time', 'expiry'));
    await this.reconcile();
    // Not awaited, so that a queue backend which is away holds up nothing else.
    await this.each(takeUnclaimed, async (task) => void this.jobs.enqueue(task));
  }

  private async each(statement: Statement, settle: (task: TaskHead) => Promise<unknown>): Promise<void> {
    const tasks = await this.database.query<TaskHead>(statement);
    await Promise.all(tasks.map(settle));
    if (tasks.length === SWEEP_PAGE) this.routine.hurry();
  }

  /** Compares the rows that this process owns with its runs, which differ after a commit whose outcome was lost. */
  private async reconcile(): Promise<void> {
    const running = this.runner.epochs();
    const rows = await this.database.query<Pick<TaskHead, 'key' | 'epoch'>>(findOwned, [this.process.id]);
    const owned = new Map(rows.map(({ key, epoch }) => [key, epoch]));
    for (const [key, epoch] of running) if (owned.get(key) !== epoch) void this.runner.verify(key);

    // A row is committed a moment before its run starts, so it has to be found without one twice.
    const earlier = this.strays;
    const runningNow = this.runner.epochs();
    this.strays = new Map(
      [...owned].filter(([key, epoch]) => ![running.get(key), runningNow.get(key)].includes(epoch)),
    );
    for (const [key, epoch] of this.strays) {
      const task = earlier.get(key) === epoch && (await this.reader.head(key));
      if (task && task.epoch === epoch && isActive(task.state)) await this.recovery.recover(task, 'handover');
    }
  }
}
