import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import type { Routine } from '../../concurrency/routine.js';
import { LivenessTimes } from '../../storage/liveness-times.js';
import { Membership } from '../../storage/liveness/membership.js';
import { TaskJobs } from '../../storage/queues/task-jobs.js';
import { TaskLines, type SkillName } from '../../storage/queues/task-lines.js';
import { TaskWorker } from '../workers/task.worker.js';

/** A queue that has any job keeps its workers busy, so it is counted only in one of this many rounds. */
const COUNT_EVERY = 15;

/** Adds jobs to a queue that has fewer than its skill has tasks in line. It writes nothing unless some were lost. */
@Injectable()
export class JobReplacer {
  /** Not part of the sweep, which a queue backend that is away must not hold up. */
  readonly routine: Routine;
  private rounds = 0;

  constructor(
    private readonly registry: AgentRegistry,
    private readonly lines: TaskLines,
    private readonly jobs: TaskJobs,
    private readonly worker: TaskWorker,
    private readonly times: LivenessTimes,
    membership: Membership,
  ) {
    this.routine = membership.sweeping('A2aJobReplacer', () => this.check());
  }

  private async check(): Promise<void> {
    const countsAll = ++this.rounds % COUNT_EVERY === 0;
    for (const skill of await this.lines.busySkills(this.registry.ids)) {
      this.worker.ensureQueue(skill);
      // The queues and the database each report their own outages.
      const waiting = await this.waitingJobs(skill, countsAll).catch(() => undefined);
      if (waiting === undefined) continue;
      const { count, at } = await this.lines.count(skill, this.times.enqueueMarginMs);
      await this.jobs.replace(skill, count - waiting, Math.floor(at.getTime() / this.times.sweepMs));
    }
  }

  /** Undefined if there are some, and they were not counted. */
  private async waitingJobs(skill: SkillName, countsAll: boolean): Promise<number | undefined> {
    if (countsAll) return this.jobs.countWaiting(skill);
    return (await this.jobs.hasWaiting(skill)) ? undefined : 0;
  }
}
