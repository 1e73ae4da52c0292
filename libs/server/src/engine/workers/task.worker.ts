import { Injectable, Logger } from '@nestjs/common';
import { DelayedError, WaitingError, type Job, type Worker } from 'bullmq';
import { AgentRegistry } from '../../agents/agent.registry.js';
import { Slots } from '../../concurrency/slots.js';
import { succeedsWithin } from '../../concurrency/within.js';
import type { Skill } from '../../skills/skill.js';
import { isOutage, throughOutage } from '../../storage/database/outage.js';
import { MemoryBudget } from '../../storage/memory/memory-budget.js';
import { Queues } from '../../storage/queues/queues.js';
import { skillQueueName, type TaskJob } from '../../storage/queues/task-jobs.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { TaskWriter } from '../../storage/tasks/task.writer.js';
import { EngineSettings } from '../engine.settings.js';
import { TaskRunner } from '../runs/task.runner.js';
import { WorkerSlot } from './worker-slot.js';

const SKILL_CONCURRENCY = 100;

/** How long a full worker keeps a job from the others. */
const SLOT_PATIENCE_MS = 500;

/** A task with this many takeovers may be what kills its workers, so a worker runs only one such task at a time. */
const SUSPECT_TAKEOVERS = 3;
const SUSPECT_PAUSE_MS = 500;

/** One skill's part of the worker. */
interface Lane {
  skill: Skill;
  worker: Worker;
  slots: Slots;
  /** Tasks that wait for a slot here although their jobs were given back. No job is taken while there are any. */
  standby: number;
}

/** Runs durable tasks. Each skill has a queue of its own, so a worker takes only the skills that it has. */
@Injectable()
export class TaskWorker {
  private readonly logger = new Logger('A2aWorker');
  private readonly slots: Slots;
  private readonly quarantine = new Slots(1);
  private lanes: Lane[] = [];
  private started = false;
  private stopping = false;

  constructor(
    private readonly settings: EngineSettings,
    private readonly registry: AgentRegistry,
    private readonly queues: Queues,
    private readonly writer: TaskWriter,
    private readonly runner: TaskRunner,
    private readonly budget: MemoryBudget,
  ) {
    this.slots = new Slots(settings.workerConcurrency);
  }

  get isRunning(): boolean {
    return !this.stopping && this.lanes.every(({ worker, standby }) => standby > 0 || worker.isRunning());
  }

  start(): void {
    if (this.settings.role === 'api') return;
    this.lanes = this.registry.skills.filter(({ options }) => options.durable).map((skill) => this.laneFor(skill));
    this.started = true;
  }

  /** For a queued task. If its skill has been made plain since, nothing else would empty that queue. */
  ensureQueue({ agent, skill: id }: TaskHead): void {
    const skill = this.registry.agents.get(agent)?.skills.get(id);
    if (!skill || !this.started || this.stopping || this.lanes.some((lane) => lane.skill === skill)) return;
    this.lanes.push(this.laneFor(skill));
  }

  /** Takes no more jobs. */
  stop(): void {
    this.stopping = true;
    for (const { worker } of this.lanes) void worker.pause(true);
  }

  private laneFor(skill: Skill): Lane {
    const { concurrency = SKILL_CONCURRENCY, rateLimit } = skill.options;
    const limiter = rateLimit && { max: rateLimit.max, duration: rateLimit.perMs };
    const name = skillQueueName(skill.agentId, skill.id);
    const worker = this.queues.work<TaskJob>(name, { concurrency, limiter }, (job) => this.process(job, lane));
    const lane: Lane = { skill, worker, slots: new Slots(concurrency), standby: 0 };
    return lane;
  }

  /** The job only brings the task here. It ends early if the run lends out its slot, so that the queue moves on. */
  private async process(job: Job<TaskJob>, lane: Lane): Promise<void> {
    const isSuspect = job.data.takeovers >= SUSPECT_TAKEOVERS;
    if (isSuspect && this.quarantine.isFull) {
      await job.moveToDelayed(Date.now() + SUSPECT_PAUSE_MS, job.token);
      throw new DelayedError();
    }
    const pools = [...(isSuspect ? [this.quarantine] : []), lane.slots, this.slots];
    const slot = new WorkerSlot(pools, lane.skill.options.priority ?? 0);
    if (!(await succeedsWithin(SLOT_PATIENCE_MS, slot.acquire()))) void this.standBy(job.data, lane, slot);
    else if (await Promise.race([this.run(job.data, lane.skill, slot), slot.lent.then(() => true)])) return;
    await job.moveToWait(job.token);
    throw new WaitingError();
  }

  /** Keeps the task's place in line while other workers may take its job. Whoever has a slot first wins the claim. */
  private async standBy(job: TaskJob, lane: Lane, slot: WorkerSlot): Promise<void> {
    if (lane.standby++ === 0) void lane.worker.pause(true);
    await slot.acquire();
    if (--lane.standby === 0 && !this.stopping) void lane.worker.resume();
    // A rate limit counts jobs as they are taken, so this one has to be taken again.
    if (lane.skill.options.rateLimit) slot.close();
    else await this.run(job, lane.skill, slot);
  }

  /** False if the task is left to another worker. */
  private async run(job: TaskJob, skill: Skill, slot: WorkerSlot): Promise<boolean> {
    const claimAndStart = async (): Promise<{ done?: Promise<void> }> => {
      const task = await this.writer.claim(job);
      return {
        done:
          task &&
          this.runner.run(task, skill, { memory: this.budget.open(task.owner), idle: (work) => slot.idle(work) }),
      };
    };
    try {
      const { done } = await throughOutage(
        () => this.runner.admitting('worker', claimAndStart),
        () => !this.stopping,
      );
      await done;
      return true;
    } catch (error) {
      if (isOutage(error)) return false;
      // Giving the job back would only repeat this at once. The sweep enqueues the task again, less and less often.
      this.logger.error(`Could not start task ${job.key}`, (error as Error).stack);
      return true;
    } finally {
      slot.close();
    }
  }
}
