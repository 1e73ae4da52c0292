import { Injectable } from '@nestjs/common';
import type { TaskHead } from '../tasks/task-record.js';
import { Queues } from './queues.js';
import type { SkillName } from './task-lines.js';

/** Unless the task that a job was added for is in line already, the job puts it there when it comes. */
export type TaskJob = Pick<TaskHead, 'key' | 'epoch'> & { isInLine?: boolean };

const PAGE = 1000;

export function skillQueueName(agentId: string, skillId: string): string {
  return `a2a.${agentId}.${encodeURIComponent(skillId)}`;
}

/** A skill's queue has a job for each task in line. A job lets a worker begin one task: whichever is next. */
@Injectable()
export class TaskJobs {
  constructor(private readonly queues: Queues) {}

  enqueue({ agent, skill, key, epoch }: TaskHead, delayMs?: number): Promise<void> {
    const job: TaskJob = { key, epoch, isInLine: !delayMs };
    return this.queues.add(skillQueueName(agent, skill), job, { jobId: `${key}_${epoch}`, delay: delayMs });
  }

  /** Unlike a count, this costs the same for any backlog. */
  async hasWaiting({ agent, skill }: SkillName): Promise<boolean> {
    return (await this.queues.queue(skillQueueName(agent, skill)).getWaiting(0, 0)).length > 0;
  }

  countWaiting({ agent, skill }: SkillName): Promise<number> {
    return this.queues.queue(skillQueueName(agent, skill)).getWaitingCount();
  }

  /** Adds jobs in place of lost ones. Processes that name the same `occasion` add the same jobs, and so add them once. */
  async replace({ agent, skill }: SkillName, count: number, occasion: number): Promise<void> {
    const queue = skillQueueName(agent, skill);
    for (let first = 0; first < count; first += PAGE) {
      const ids = Array.from({ length: Math.min(PAGE, count - first) }, (_, n) => `spare_${occasion}_${first + n}`);
      await Promise.all(ids.map((jobId) => this.queues.add(queue, { isInLine: true }, { jobId })));
    }
  }
}
