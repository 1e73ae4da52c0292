import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import type { Routine } from '../../concurrency/routine.js';
import { Database, type Statement } from '../../storage/database/database.js';
import { LivenessTimes } from '../../storage/liveness-times.js';
import { Membership } from '../../storage/liveness/membership.js';
import { skillQueueName, TaskJobs } from '../../storage/queues/task-jobs.js';
import { findOrphans, findOverdueQuestions, SWEEP_PAGE, takeUnclaimed } from '../../storage/sql/sweep.sql.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { TaskRecovery } from '../runs/task-recovery.js';
import { TaskWorker } from '../workers/task.worker.js';
import { Reconciler } from './reconciler.js';

/** Finds the tasks that should be moving and are not. Each process sweeps its own agents, and the fence picks one winner. */
@Injectable()
export class TaskSweeper {
  readonly routine: Routine;

  constructor(
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly reconciler: Reconciler,
    private readonly recovery: TaskRecovery,
    private readonly jobs: TaskJobs,
    private readonly worker: TaskWorker,
    private readonly times: LivenessTimes,
    membership: Membership,
  ) {
    this.routine = membership.sweeping('A2aSweeper', () => this.sweep());
    membership.deaths.subscribe(() => this.copyTakenJobs());
  }

  private copyTakenJobs(): void {
    for (const { agentId, id, options } of this.registry.skills) {
      // If this fails, BullMQ finds the jobs stalled in the end.
      if (options.durable) this.jobs.copyUnclaimed(skillQueueName(agentId, id)).catch(() => {});
    }
  }

  private async sweep(): Promise<void> {
    await this.each(findOrphans, (task) => this.recovery.recover(task, 'takeover'));
    await this.each(findOverdueQuestions, (task) => this.recovery.fail(task, 'No answer came in time', 'expiry'));
    await this.reconciler.reconcile();
    await this.each(takeUnclaimed, async (task) => this.enqueueAgain(task), this.times.enqueueMarginMs);
  }

  private enqueueAgain(task: TaskHead): void {
    this.worker.ensureQueue(task);
    // Not awaited, so that a queue backend which is away holds up nothing else.
    void this.jobs.enqueue(task);
  }

  private async each(
    statement: Statement,
    settle: (task: TaskHead) => Promise<unknown>,
    ...values: unknown[]
  ): Promise<void> {
    const tasks = await this.database.query<TaskHead>(statement, [this.registry.ids, ...values]);
    await Promise.all(tasks.map(settle));
    if (tasks.length === SWEEP_PAGE) this.routine.hurry();
  }
}
