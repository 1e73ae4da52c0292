import { Injectable } from '@nestjs/common';
import type { Job } from 'bullmq';
import type { TaskHead } from '../tasks/task-record.js';
import { TaskReader } from '../tasks/task.reader.js';
import { Queues } from './queues.js';

export type TaskJob = Pick<TaskHead, 'key' | 'epoch' | 'takeovers'>;

export function skillQueueName(agentId: string, skillId: string): string {
  return `a2a.${agentId}.${encodeURIComponent(skillId)}`;
}

@Injectable()
export class TaskJobs {
  constructor(
    private readonly queues: Queues,
    private readonly reader: TaskReader,
  ) {}

  /** A task has one job per epoch, however often it is enqueued. */
  enqueue({ agent, skill, key, epoch, takeovers }: TaskHead, delayMs?: number): Promise<void> {
    const job: TaskJob = { key, epoch, takeovers };
    return this.queues.add(skillQueueName(agent, skill), job, { jobId: `${key}_${epoch}`, delay: delayMs });
  }

  /**
   * Copies the jobs that some worker has taken without claiming their tasks. If it has died, BullMQ would take 15
   * seconds or more to give them to another. If it has not, one of the two jobs will find nothing to do.
   */
  async copyUnclaimed(queue: string): Promise<void> {
    const taken = (await this.queues.queue(queue).getActive()) as (Job<TaskJob> | undefined)[];
    const copies = taken.map(async (job) => {
      if (!job || (await this.reader.head(job.data.key))?.epoch !== job.data.epoch) return;
      await this.queues.add(queue, job.data, { jobId: `${job.id}_copy`, lifo: true });
    });
    await Promise.all(copies);
  }
}
