import { Injectable, Logger } from '@nestjs/common';
import { Subject } from 'rxjs';
import { TooLargeToHold, type Hold } from '../../concurrency/hold.js';
import { detailOf } from '../../skills/error-detail.js';
import type { Skill } from '../../skills/skill.js';
import { isOutage } from '../../storage/database/outage.js';
import { MemoryBudget } from '../../storage/memory/memory-budget.js';
import type { LineFilter, QueuedTask } from '../../storage/queues/task-lines.js';
import { ClaimReader } from '../../storage/tasks/claim.reader.js';
import { labelOf } from '../../storage/tasks/task-label.js';
import type { ClaimedRow, TaskRecord } from '../../storage/tasks/task-record.js';
import { TaskWriter } from '../../storage/tasks/task.writer.js';
import { TaskRecovery } from '../runs/task-recovery.js';
import type { RunOptions } from '../runs/task-run.js';
import { TaskRunner } from '../runs/task.runner.js';
import { Reservations } from './reservations.js';

/** How long a task is passed over after the database was busy or away, and after any other failure. */
const AFTER_OUTAGE_MS = 250;
const AFTER_ERROR_MS = 30_000;

interface Run {
  done: Promise<void>;
}

/** A task that this worker has the memory for. */
export interface Start {
  /** Claims the task and begins its run. If that gives nothing, the start has to be canceled. */
  begin(skill: Skill, idle: RunOptions['idle']): Promise<Run | void>;
  cancel(): void;
}

/** Takes a queued task to its run: memory first, then the claim, then its content. */
@Injectable()
export class TaskStarter {
  /** Fires when `filter` leaves out less. */
  readonly changes = new Subject<void>();
  private readonly logger = new Logger('A2aWorker');
  private readonly reservations: Reservations;
  private readonly starting = new Map<string, Hold>();
  private readonly passedOver = new Set<string>();

  constructor(
    budget: MemoryBudget,
    private readonly writer: TaskWriter,
    private readonly reader: ClaimReader,
    private readonly runner: TaskRunner,
    private readonly recovery: TaskRecovery,
  ) {
    this.reservations = new Reservations(budget, () => this.changes.next());
  }

  get filter(): Omit<LineFilter, 'mostTakeovers'> {
    return { claiming: [...this.starting.keys()], keys: [...this.passedOver], lines: this.reservations.linesLeftOut };
  }

  isStarting(key: string): boolean {
    return this.starting.has(key);
  }

  /** If it refuses a task, `filter` leaves that task out. */
  admit(task: QueuedTask): Start | undefined {
    const { hold: memory, credit } = this.reservations.take(task) ?? {};
    if (!memory) return undefined;
    this.starting.set(task.key, memory);
    return {
      begin: (skill, idle) =>
        this.runner
          .admitting(task.owner, () => this.begin(task, skill, { memory, idle }, credit))
          .catch(() => this.reservations.rest(task.line)),
      cancel: () => {
        this.starting.delete(task.key);
        this.reservations.end(task);
        memory.release();
      },
    };
  }

  /** Ends every wait for memory. */
  stop(): void {
    this.reservations.releaseAll();
    for (const memory of this.starting.values()) if (memory.isWaiting) memory.release();
  }

  private async begin(task: QueuedTask, skill: Skill, options: RunOptions, credit?: number): Promise<Run | void> {
    try {
      const row = await this.writer.claim(task);
      const record = row && (await this.read(row, options.memory, credit));
      if (!record) return;
      this.starting.delete(task.key);
      return { done: this.runner.run(record, skill, options).then(() => this.end(task)) };
    } catch (error) {
      if (!isOutage(error)) this.logger.error(`Could not start task ${task.key}`, detailOf(error));
      this.passedOver.add(task.key);
      setTimeout(() => this.passedOver.delete(task.key), isOutage(error) ? AFTER_OUTAGE_MS : AFTER_ERROR_MS).unref();
    }
  }

  private end(task: QueuedTask): void {
    this.reservations.end(task);
    this.reservations.endRest(task.line);
  }

  /** A task that cannot be read fails, since it would otherwise come back to the front of its line for ever. */
  private async read(row: ClaimedRow, memory: Hold, credit?: number): Promise<TaskRecord | void> {
    try {
      return await this.reader.read(row, memory, credit);
    } catch (error) {
      if (isOutage(error)) return this.recovery.recover(row, 'handover');
      this.logger.error(`Could not read the task: ${labelOf(row)}`, detailOf(error));
      const reason =
        error instanceof TooLargeToHold ? 'is too large for the memory of its worker' : 'could not be read';
      await this.recovery.fail(row, `The task ${reason}`, 'error');
    }
  }
}
