import { isActive } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { Database } from '../../storage/database/database.js';
import { Strays, type Claimed } from '../../storage/liveness/strays.js';
import { ProcessIdentity } from '../../storage/process-identity.js';
import { findOwned } from '../../storage/sql/sweep.sql.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { TaskRecovery } from '../runs/task-recovery.js';
import { TaskRunner } from '../runs/task.runner.js';
import { TaskStarter } from '../workers/task.starter.js';

/** Compares the rows that this process owns with its runs. They differ after news, or a commit's outcome, was lost. */
@Injectable()
export class Reconciler {
  private readonly strays = new Strays(
    ({ key, epoch }) => this.runner.epochOf(key) === epoch || this.starter.isStarting(key),
    (task) => this.giveUp(task),
  );

  constructor(
    private readonly database: Database,
    private readonly process: ProcessIdentity,
    private readonly reader: TaskReader,
    private readonly runner: TaskRunner,
    private readonly starter: TaskStarter,
    private readonly recovery: TaskRecovery,
  ) {}

  async stopLostRuns(): Promise<void> {
    if (this.runner.size > 0) await this.compare();
  }

  /** Also gives up the rows that have no run. */
  async reconcile(): Promise<void> {
    await this.strays.look(await this.compare());
  }

  /** Stops the runs that have no row, and returns the rows. */
  private async compare(): Promise<Claimed[]> {
    const before = this.runner.epochs();
    const rows = await this.database.query<Claimed>(findOwned, [this.process.id]);
    const owned = new Map(rows.map(({ key, epoch }) => [key, epoch]));
    for (const [key, epoch] of before) if (owned.get(key) !== epoch) void this.runner.verify(key);
    return rows;
  }

  private async giveUp({ key, epoch }: Claimed): Promise<void> {
    const task = await this.reader.head(key);
    if (task?.epoch === epoch && isActive(task.state)) await this.recovery.recover(task, 'handover');
  }
}
