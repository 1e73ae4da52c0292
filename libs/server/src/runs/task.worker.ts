import { Inject, Injectable } from '@nestjs/common';
import { DelayedError, type Job, type Worker } from 'bullmq';
import { AgentRegistry } from '../agents/agent.registry.js';
import { Slots } from '../concurrency/slots.js';
import { throughOutage } from '../database/outage.js';
import { SETTINGS, type Settings } from '../options/module.options.js';
import { Queues } from '../queues/queues.js';
import { skillQueueName, type TaskJob } from '../queues/task-jobs.js';
import type { Skill } from '../skills/skill.js';
import { TaskWriter } from '../store/task.writer.js';
import { TaskRunner } from './task.runner.js';
import { WorkerSlot } from './worker-slot.js';

const SKILL_CONCURRENCY = 100;

/** A task with this many takeovers may be what kills its workers, so a worker runs only one such task at a time. */
const SUSPECT_TAKEOVERS = 3;
const SUSPECT_PAUSE_MS = 500;

/** Runs durable tasks. Each skill has a queue of its own, so a worker takes only the skills that it has. */
@Injectable()
export class TaskWorker {
  private readonly slots: Slots;
  private readonly quarantine = new Slots(1);
  private workers: Worker[] = [];
  private stopping = false;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly registry: AgentRegistry,
    private readonly queues: Queues,
    private readonly writer: TaskWriter,
    private readonly runner: TaskRunner,
  ) {
    this.slots = new Slots(settings.workerConcurrency);
  }

  get isRunning(): boolean {
    return !this.stopping && this.workers.every((worker) => worker.isRunning());
  }

  start(): void {
    this.workers = this.registry.skills.filter(({ options }) => options.durable).map((skill) => this.workOn(skill));
  }

  /** Takes no more jobs. */
  stop(): void {
    this.stopping = true;
    for (const worker of this.workers) void worker.pause(true).catch(() => {});
  }

  private workOn(skill: Skill): Worker {
    const { concurrency = SKILL_CONCURRENCY, rateLimit } = skill.options;
    const pools = [new Slots(concurrency), this.slots];
    const limiter = rateLimit && { max: rateLimit.max, duration: rateLimit.perMs };
    const name = skillQueueName(skill.agentId, skill.id);
    return this.queues.work<TaskJob>(name, { concurrency, limiter }, (job) => this.process(job, skill, pools));
  }

  /** The job only brings the task here. It ends early if the run lends out its slot, so that the queue moves on. */
  private async process(job: Job<TaskJob>, skill: Skill, pools: Slots[]): Promise<void> {
    const isSuspect = job.data.takeovers >= SUSPECT_TAKEOVERS;
    if (isSuspect && !this.quarantine.tryAcquire()) return postpone(job, SUSPECT_PAUSE_MS);
    const taken = await new Promise<boolean>((resolve, reject) => {
      const slot = new WorkerSlot(pools, skill.options.priority ?? 0, () => resolve(true));
      void this.claimAndRun(job.data, skill, slot)
        .finally(() => {
          slot.close();
          if (isSuspect) this.quarantine.release();
        })
        .then(resolve, reject);
    });
    if (!taken) await postpone(job, 0);
  }

  /** False if the job is better left to another worker. */
  private async claimAndRun(job: TaskJob, skill: Skill, slot: WorkerSlot): Promise<boolean> {
    await slot.acquire();
    if (this.stopping) return false;
    const task = await throughOutage(
      () => this.writer.claim(job),
      () => !this.stopping,
    );
    if (task) await this.runner.run(task, skill, { idle: (work) => slot.idle(work) });
    return true;
  }
}

async function postpone(job: Job, delayMs: number): Promise<never> {
  await job.moveToDelayed(Date.now() + delayMs, job.token);
  throw new DelayedError();
}
