import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import { ShortOfMemory, TooLargeToHold } from '../../concurrency/hold.js';
import { Routine } from '../../concurrency/routine.js';
import { Database } from '../../storage/database/database.js';
import { MemoryBudget } from '../../storage/memory/memory-budget.js';
import * as sql from '../../storage/sql/housekeeping.sql.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { EngineSettings } from '../engine.settings.js';
import { TaskRecovery } from '../runs/task-recovery.js';

const LONGEST_PAUSE_MS = 30_000;
const SHORTEST_PAUSE_MS = 250;
const QUEUE_EVENTS_MS = 60_000;
const ROUNDS_PER_VACUUM = 10;

/** After this, a task's log is folded in a later round. */
const MEMORY_PATIENCE_MS = 1000;

type Unfolded = Pick<TaskHead, 'key' | 'owner'>;

/** Removes what this process's agents no longer need, a page at a time. */
@Injectable()
export class Housekeeper {
  readonly routine: Routine;
  private rounds = 0;

  constructor(
    private readonly settings: EngineSettings,
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly reader: TaskReader,
    private readonly budget: MemoryBudget,
    private readonly recovery: TaskRecovery,
  ) {
    const periods = Object.values(settings.retention).map((periodMs) => (periodMs ?? Infinity) / 4);
    const pauseMs = Math.max(SHORTEST_PAUSE_MS, Math.min(LONGEST_PAUSE_MS, ...periods));
    this.routine = new Routine('A2aHousekeeper', pauseMs, () => this.tidy());
  }

  /** Deletes all of an owner's tasks with everything that belongs to them, and returns how many there were. */
  async deleteTasksOf(owner: string): Promise<number> {
    for (let total = 0; ;) {
      const deleted = await this.query(sql.DELETE_OWNED, owner, this.registry.ids);
      if (deleted.length === 0) return total;
      total += deleted.length;
    }
  }

  private async tidy(): Promise<void> {
    const { endedMs, waitingMs, eventsMs } = this.settings.retention;
    const forWebhooks = [this.registry.ids, this.settings.push.isEnabled];
    if (endedMs) await this.page(sql.DELETE_ENDED, endedMs, forWebhooks);
    const abandoned = waitingMs ? await this.page<TaskHead>(sql.FIND_ABANDONED, waitingMs) : [];
    await Promise.all(abandoned.map((task) => this.recovery.fail(task, 'No answer came in time', 'expiry')));
    for (const task of await this.page<Unfolded>(sql.FIND_UNFOLDED, eventsMs)) await this.fold(task);
    await this.page(sql.DELETE_FOLDED_EVENTS, eventsMs, forWebhooks);
    const queuePrefix = this.database.server.schema.of('a2a.');
    await this.page(sql.DELETE_QUEUE_EVENTS, Math.min(eventsMs, QUEUE_EVENTS_MS), [queuePrefix]);
    if (this.database.server.kind === 'embedded') await this.vacuum();
  }

  /**
   * The embedded database has no autovacuum and no checkpointer, so neither the space of deleted rows nor that of its
   * write-ahead log would be used again. It starts in the second round, which spares the boot and still serves short runs.
   */
  private async vacuum(): Promise<void> {
    if (this.rounds++ % ROUNDS_PER_VACUUM !== 1) return;
    await this.query('VACUUM');
    await this.query('CHECKPOINT');
  }

  /** A task for which there is no memory stays as it is, and is read from its log. */
  private async fold({ key, owner }: Unfolded): Promise<void> {
    await this.budget.lend(owner, { patienceMs: MEMORY_PATIENCE_MS }, async (hold) => {
      const task = await this.reader.record(key, hold).catch((error: unknown) => {
        if (!(error instanceof ShortOfMemory || error instanceof TooLargeToHold)) throw error;
      });
      if (task) await this.query(sql.STORE_FOLD, key, task.seq, JSON.stringify(task.artifacts));
    });
  }

  private async page<Row>(statement: string, ageMs: number, scope: unknown[] = [this.registry.ids]): Promise<Row[]> {
    const rows = await this.query<Row>(statement, ageMs, ...scope);
    if (rows.length === sql.PAGE) this.routine.hurry();
    return rows;
  }

  private query<Row>(statement: string, ...values: unknown[]): Promise<Row[]> {
    return this.database.orm((manager) => manager.query<Row[]>(statement, values));
  }
}
