import { isActive } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { Database } from '../../storage/database/database.js';
import { TaskRecovery } from '../runs/task-recovery.js';
import { TaskRunner } from '../runs/task.runner.js';
import { ProcessIdentity } from '../../storage/process-identity.js';
import { findOwned } from '../../storage/sql/sweep.sql.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';

type Epochs = Map<string, number>;

/** Compares the rows that this process owns with its runs. They differ after news, or a commit's outcome, was lost. */
@Injectable()
export class Reconciler {
  /** The tasks that this process owned without a run at the last look. */
  private strays: Epochs = new Map();

  constructor(
    private readonly database: Database,
    private readonly process: ProcessIdentity,
    private readonly reader: TaskReader,
    private readonly runner: TaskRunner,
    private readonly recovery: TaskRecovery,
  ) {}

  async stopLostRuns(): Promise<void> {
    if (this.runner.size > 0) await this.compare();
  }

  /** Also gives up the rows that have no run. One is committed just before its run starts, so it must be found twice. */
  async reconcile(): Promise<void> {
    const earlier = this.strays;
    this.strays = await this.compare();
    const settling = [...this.strays].map(async ([key, epoch]) => {
      const task = earlier.get(key) === epoch && (await this.reader.head(key));
      if (task && task.epoch === epoch && isActive(task.state)) await this.recovery.recover(task, 'handover');
    });
    await Promise.all(settling);
  }

  /** Stops the runs that have no row, and returns the rows that have no run. */
  private async compare(): Promise<Epochs> {
    const before = this.runner.epochs();
    const rows = await this.database.query<Pick<TaskHead, 'key' | 'epoch'>>(findOwned, [this.process.id]);
    const owned = new Map(rows.map(({ key, epoch }) => [key, epoch]));
    for (const [key, epoch] of before) if (owned.get(key) !== epoch) void this.runner.verify(key);
    const after = this.runner.epochs();
    return new Map([...owned].filter(([key, epoch]) => before.get(key) !== epoch && after.get(key) !== epoch));
  }
}
