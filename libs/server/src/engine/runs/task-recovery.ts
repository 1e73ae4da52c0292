import { TaskState } from '@a2a/protocol';
import { Injectable, Logger } from '@nestjs/common';
import type { IncidentKind } from '../../storage/entities/incident.entity.js';
import { TaskJobs } from '../../storage/queues/task-jobs.js';
import { labelOf } from '../../storage/tasks/task-label.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { TaskWriter, type Release } from '../../storage/tasks/task.writer.js';
import { statusOf } from '../status.js';

export const MAX_TAKEOVERS = 5;
const LONGEST_BACKOFF_MS = 3_600_000;

/** Decides what becomes of a task that has lost its run. Each decision holds only for the epoch that it was made in. */
@Injectable()
export class TaskRecovery {
  private readonly logger = new Logger('A2aRecovery');

  constructor(
    private readonly writer: TaskWriter,
    private readonly jobs: TaskJobs,
  ) {}

  /** A takeover follows the death of the task's process, and a handover is that process's own doing. */
  async recover(task: TaskHead, incident: 'takeover' | 'handover'): Promise<void> {
    if (!task.durable) {
      await this.fail(task, 'The task was interrupted, because the process that ran it stopped', 'interruption');
    } else if (incident === 'takeover' && task.takeovers >= MAX_TAKEOVERS) {
      const reason = `The task was given up after ${MAX_TAKEOVERS} takeovers: each worker that ran it died`;
      if (await this.fail(task, reason, 'interruption')) this.logger.error(`${reason}: ${labelOf(task)}`);
    } else {
      await this.release(task, { incident });
    }
  }

  retry(task: TaskHead & { attempt: number }, backoffMs: number, detail: string): Promise<void> {
    const delayMs = Math.min(backoffMs * 2 ** (task.attempt - 1), Math.max(backoffMs, LONGEST_BACKOFF_MS));
    return this.release(task, { incident: 'retry', detail, delayMs });
  }

  fail(task: TaskHead, reason: string, incident: IncidentKind): Promise<boolean> {
    return this.writer.end(task, statusOf(task, TaskState.Failed, [{ text: reason }]), incident);
  }

  private async release(task: TaskHead, release: Release): Promise<void> {
    const released = await this.writer.release(task, release);
    if (released) void this.jobs.enqueue(released, release.delayMs);
  }
}
