import { Injectable } from '@nestjs/common';
import type { TaskHead } from '../store/task-record.js';
import { Queues } from './queues.js';

export type TaskJob = Pick<TaskHead, 'key' | 'epoch' | 'takeovers'>;

export function skillQueueName(agentId: string, skillId: string): string {
  return `a2a.${agentId}.${encodeURIComponent(skillId)}`;
}

@Injectable()
export class TaskJobs {
  constructor(private readonly queues: Queues) {}

  /** A task has one job per epoch, however often it is enqueued. */
  enqueue({ agent, skill, key, epoch, takeovers }: TaskHead, delayMs?: number): Promise<void> {
    const job: TaskJob = { key, epoch, takeovers };
    return this.queues.add(skillQueueName(agent, skill), job, { jobId: `${key}_${epoch}`, delay: delayMs });
  }
}
