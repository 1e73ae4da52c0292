import { Injectable } from '@nestjs/common';
import { succeedsWithin } from '../concurrency/within.js';
import { Engine } from '../engine/engine.js';
import { EngineSettings } from '../engine/engine.settings.js';
import { TaskRunner } from '../engine/runs/task.runner.js';
import { TaskWorker } from '../engine/workers/task.worker.js';
import { Database } from '../storage/database/database.js';
import { Queues } from '../storage/queues/queues.js';

/** What @nestjs/terminus takes from an indicator. */
export type HealthResult = Record<string, { status: 'up' | 'down' } & Record<string, unknown>>;

const PATIENCE_MS = 2000;

/** Indicators for `HealthCheckService.check()`. Each is down from the moment that shutdown begins. */
@Injectable()
export class A2aHealthIndicator {
  /** @internal */
  constructor(
    private readonly settings: EngineSettings,
    private readonly engine: Engine,
    private readonly store: Database,
    private readonly queues: Queues,
    private readonly taskWorker: TaskWorker,
    private readonly runner: TaskRunner,
  ) {}

  database(key = 'database'): Promise<HealthResult> {
    return this.check(key, {}, () => this.store.answersWithin(PATIENCE_MS));
  }

  queue(key = 'queue'): Promise<HealthResult> {
    return this.check(key, { backend: this.queues.kind }, () => succeedsWithin(PATIENCE_MS, this.queues.ping()));
  }

  /** Up in the `api` role too, which has no worker to be down. */
  worker(key = 'worker'): Promise<HealthResult> {
    return this.check(key, { role: this.settings.role, running: this.runner.size }, () => this.taskWorker.isRunning);
  }

  private async check(key: string, details: object, isUp: () => boolean | Promise<boolean>): Promise<HealthResult> {
    const { phase } = this.engine;
    if (phase !== 'running') return { [key]: { status: 'down', message: `The agent is ${phase}` } };
    return { [key]: { status: (await isUp()) ? 'up' : 'down', ...details } };
  }
}
