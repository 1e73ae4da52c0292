import type { Skill } from '../../skills/skill.js';
import type { Queues } from '../../storage/queues/queues.js';
import { skillQueueName } from '../../storage/queues/task-jobs.js';
import { JobSupply, type SupplyListener } from './job-supply.js';
import { Rotation } from './rotation.js';

const SKILL_CONCURRENCY = 100;

/** A run that has lent out its slot and wants one again. */
export interface Resumption {
  owner: string;
  takeovers: number;
  resume(): void;
}

/** One skill's part of a worker. */
export class Lane {
  readonly jobs: JobSupply;
  readonly rotation = new Rotation();
  readonly resumptions = new Set<Resumption>();
  readonly priority: number;
  /** Slots that the skill's own concurrency leaves it. */
  free: number;

  constructor(
    readonly skill: Skill,
    queues: Queues,
    listener: SupplyListener,
  ) {
    const { concurrency = SKILL_CONCURRENCY, priority = 0, rateLimit } = skill.options;
    const limiter = rateLimit && { max: rateLimit.max, duration: rateLimit.perMs };
    this.jobs = new JobSupply(queues, skillQueueName(skill.agentId, skill.id), { concurrency, limiter }, listener);
    this.priority = priority;
    this.free = concurrency;
  }

  /** How many queued tasks it could begin. One that stands by has left its jobs in the queue. */
  get startable(): number {
    return this.jobs.isStandingBy ? this.free : Math.min(this.free, this.jobs.size);
  }

  /** How many of the worker's slots it could use. */
  get demand(): number {
    return Math.min(this.free, this.startable + this.resumptions.size);
  }
}
