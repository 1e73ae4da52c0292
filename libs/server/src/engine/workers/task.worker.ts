import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import type { Skill } from '../../skills/skill.js';
import { Queues } from '../../storage/queues/queues.js';
import { TaskLines, type SkillName } from '../../storage/queues/task-lines.js';
import { EngineSettings } from '../engine.settings.js';
import { SlotScheduler } from './slot-scheduler.js';
import { Lane } from './lane.js';
import { TaskStarter } from './task.starter.js';

/** Runs durable tasks. Each skill has a queue of its own, so a worker takes only the skills that it has. */
@Injectable()
export class TaskWorker {
  private readonly scheduler: SlotScheduler;
  private readonly lanes: Lane[] = [];
  private phase: 'new' | 'started' | 'stopping' = 'new';

  constructor(
    private readonly settings: EngineSettings,
    private readonly registry: AgentRegistry,
    private readonly queues: Queues,
    private readonly lines: TaskLines,
    private readonly starter: TaskStarter,
  ) {
    this.scheduler = new SlotScheduler(this.lanes, settings.workerConcurrency, lines, starter);
  }

  get isRunning(): boolean {
    return this.phase !== 'stopping' && this.lanes.every(({ jobs }) => jobs.isRunning);
  }

  start(): void {
    if (this.settings.role === 'api') return;
    for (const skill of this.registry.skills) if (skill.options.durable) this.addLane(skill);
    this.phase = 'started';
  }

  /** For a skill with queued tasks. If it has been made plain since, nothing else would empty that queue. */
  ensureQueue({ agent, skill: id }: SkillName): void {
    const skill = this.registry.agents.get(agent)?.skills.get(id);
    if (skill && this.phase === 'started' && !this.lanes.some((lane) => lane.skill === skill)) this.addLane(skill);
  }

  /** Begins no more tasks. Runs that have lent out their slots still get them back. */
  stop(): void {
    this.phase = 'stopping';
    for (const { jobs } of this.lanes) jobs.stop();
    this.starter.stop();
  }

  private addLane(skill: Skill): void {
    this.lanes.push(
      new Lane(skill, this.queues, { onDue: (job) => this.lines.join(job), onChange: () => this.scheduler.look() }),
    );
  }
}
