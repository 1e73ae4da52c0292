import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import type { Routine } from '../../concurrency/routine.js';
import { Database, type Statement } from '../../storage/database/database.js';
import { LivenessTimes } from '../../storage/liveness-times.js';
import { Membership } from '../../storage/liveness/membership.js';
import { TaskJobs } from '../../storage/queues/task-jobs.js';
import { joinLinesOverdue } from '../../storage/sql/lines.sql.js';
import { findOrphans, findOverdueQuestions, forgetDepartures, SWEEP_PAGE } from '../../storage/sql/sweep.sql.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { TaskRecovery } from '../runs/task-recovery.js';
import { Reconciler } from './reconciler.js';

/** Finds the tasks that should be moving and are not. Each process sweeps its own agents, and the fence picks one winner. */
@Injectable()
export class TaskSweeper {
  readonly routine: Routine;
  private hasSeenDeath = false;

  constructor(
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly reconciler: Reconciler,
    private readonly recovery: TaskRecovery,
    private readonly jobs: TaskJobs,
    private readonly times: LivenessTimes,
    membership: Membership,
  ) {
    this.routine = membership.sweeping('A2aSweeper', () => this.sweep());
    membership.deaths.subscribe(() => (this.hasSeenDeath = true));
  }

  private async sweep(): Promise<void> {
    const orphans = await this.each(findOrphans, (task) => this.recovery.recover(task, 'takeover'));
    if (orphans > 0 || this.hasSeenDeath) {
      this.hasSeenDeath = false;
      await this.database.query(forgetDepartures);
    }
    await this.each(findOverdueQuestions, (task) => this.recovery.fail(task, 'No answer came in time', 'expiry'));
    await this.reconciler.reconcile();
    // The jobs are not awaited, so that a queue backend which is away holds up nothing else.
    await this.each(joinLinesOverdue, async (task) => void this.jobs.enqueue(task), this.times.enqueueMarginMs);
  }

  private async each(
    statement: Statement,
    settle: (task: TaskHead) => Promise<unknown>,
    ...values: unknown[]
  ): Promise<number> {
    const tasks = await this.database.query<TaskHead>(statement, [this.registry.ids, ...values]);
    await Promise.all(tasks.map(settle));
    if (tasks.length === SWEEP_PAGE) this.routine.hurry();
    return tasks.length;
  }
}
