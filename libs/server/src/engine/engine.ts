import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent.registry.js';
import { Storage } from '../storage/storage.js';
import { AgentClaim } from './agent-claim.js';
import { TaskRunner } from './runs/task.runner.js';
import { TaskFeed } from './streams/task-feed.js';
import { TaskWorker } from './workers/task.worker.js';

/** Starts and stops the taking and running of tasks. */
@Injectable()
export class Engine {
  phase: 'starting' | 'running' | 'shutting down' = 'starting';
  private opening?: Promise<void>;

  constructor(
    private readonly registry: AgentRegistry,
    private readonly storage: Storage,
    private readonly claim: AgentClaim,
    private readonly worker: TaskWorker,
    private readonly runner: TaskRunner,
    private readonly feed: TaskFeed,
  ) {}

  /** Also for the application's own start-up hooks, which run before the engine's. */
  ready(): Promise<void> {
    return (this.opening ??= this.open());
  }

  start(): void {
    this.worker.start();
    this.phase = 'running';
  }

  /** Lets running skills finish, and then ends every stream. */
  async drain(): Promise<void> {
    this.phase = 'shutting down';
    this.worker.stop();
    await this.runner.drain();
    this.feed.close();
  }

  private async open(): Promise<void> {
    await this.registry.loadSkills();
    await this.storage.open(this.registry.ids, () => this.claim.assert());
  }
}
