import { Injectable, Logger } from '@nestjs/common';
import { detailOf } from '../../skills/error-detail.js';
import type { AbortKind } from '../../skills/skill.error.js';
import { isOutage, throughOutage, tookTooLong } from '../../storage/database/outage.js';
import { Commits } from '../../storage/tasks/commits.js';
import { labelOf } from '../../storage/tasks/task-label.js';
import type { TaskHead, TaskRecord } from '../../storage/tasks/task-record.js';
import { TaskWrite } from '../../storage/tasks/task-write.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { TaskWriter } from '../../storage/tasks/task.writer.js';
import { abortKindOf } from './abort-kind.js';
import { TaskRecovery } from './task-recovery.js';

/** How often a write may run out of time, while the database takes others, before it counts as one that never fits. */
const MAX_TIMEOUTS = 3;

/** Gets a run's writes into the store, and settles its task if one cannot get there. */
@Injectable()
export class RunWriter {
  private readonly logger = new Logger('A2aSkill');

  constructor(
    private readonly writer: TaskWriter,
    private readonly reader: TaskReader,
    private readonly commits: Commits,
    private readonly recovery: TaskRecovery,
  ) {}

  /** Waits out database outages for as long as the write is `wanted`. False if the fence refuses it. */
  commit(write: TaskWrite, wanted: () => boolean): Promise<boolean> {
    let timeouts = 0;
    const attempt = async (isRetry: boolean): Promise<boolean> => {
      // After a failover, this process's next run of the task may have the same epoch.
      if (isRetry && !wanted()) return false;
      try {
        return await (isRetry ? this.appendAgain(write, timeouts > 0) : this.writer.append(write));
      } catch (error) {
        if (!tookTooLong(error)) throw error;
        await this.writer.assertWritable();
        if (++timeouts < MAX_TIMEOUTS) throw error;
        throw new Error(`A write of ${write.size} bytes does not fit in the time that a statement may take`, {
          cause: error,
        });
      }
    };
    return throughOutage(attempt, wanted);
  }

  /** After a write was refused, or failed with `error`. Resolves to why the run has to stop. */
  async settle(task: TaskHead, error: unknown): Promise<AbortKind> {
    const ifInterrupted = task.durable ? 'handover' : 'failure';
    try {
      if (error !== undefined && !isOutage(error)) {
        this.logger.error(`Could not store the output: ${labelOf(task)}`, detailOf(error));
        await this.recovery.fail(task, 'The output of the task could not be stored', 'error');
      }
      const kind = abortKindOf(await this.reader.head(task.key));
      return kind === 'handover' ? ifInterrupted : kind;
    } catch {
      return ifInterrupted;
    } finally {
      this.commits.elsewhere.next(task.key);
    }
  }

  handOver(task: TaskHead): Promise<void> {
    return this.recovery.recover(task, 'handover');
  }

  retry(task: TaskRecord, backoffMs: number, detail: string): Promise<void> {
    return this.recovery.retry(task, backoffMs, detail);
  }

  /** The fence refuses a write that was committed the first time, so a refusal has to be looked into. */
  private async appendAgain(write: TaskWrite, alone: boolean): Promise<boolean> {
    const { key, epoch } = write.task;
    if (await this.writer.append(write, { alone })) return true;
    const stored = await this.reader.head(key);
    this.commits.elsewhere.next(key);
    return stored?.epoch === epoch && stored.seq === write.seq;
  }
}
