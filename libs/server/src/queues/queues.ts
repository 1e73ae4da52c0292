import { Inject, Injectable, Logger } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import type { Job, JobsOptions, Queue, Worker, WorkerOptions } from 'bullmq';
import { Batcher } from '../concurrency/batcher.js';
import { succeedsWithin } from '../concurrency/within.js';
import { Database } from '../database/database.js';
import { SETTINGS, type Settings } from '../options/module.options.js';
import { openQueueBackend, type QueueBackend } from './queue-backend.js';

type NewJob = { name: string; data: unknown; opts: JobsOptions };

/** Postgres says what should be moving, so a job that has ended is of no further use, and a stalled one does no harm. */
const JOB_DEFAULTS: JobsOptions = { removeOnComplete: true, removeOnFail: true };
const WORKER_DEFAULTS: Partial<WorkerOptions> = {
  lockDuration: 10_000,
  stalledInterval: 5000,
  maxStalledCount: 1_000_000,
  runRetryDelay: 1000,
};

const CLOSE_MS = 500;
const QUIET_MS = 30_000;

/** This module's BullMQ queues and workers. Jobs carry ids only, and losing one loses nothing. */
@Injectable()
export class Queues {
  private readonly logger = new Logger('A2aQueues');
  private readonly queues = new Map<string, { queue: Queue; additions: Batcher<NewJob, unknown> }>();
  private readonly workers: Worker[] = [];
  private backend?: QueueBackend;
  private warnedAt = 0;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly moduleRef: ModuleRef,
  ) {}

  get kind(): QueueBackend['kind'] | undefined {
    return this.backend?.kind;
  }

  get all(): Queue[] {
    return [...this.queues.values()].map(({ queue }) => queue);
  }

  async open(): Promise<void> {
    this.backend = await openQueueBackend(this.settings, this.database, this.moduleRef);
  }

  queue(name: string): Queue {
    return this.entryOf(name).queue;
  }

  /** Adds in bulk with other jobs. It never rejects, since a sweep adds again whatever did not arrive. */
  async add(name: string, data: object, opts: JobsOptions): Promise<void> {
    try {
      await this.entryOf(name).additions.add({ name, data, opts });
    } catch (error) {
      this.warn(error);
    }
  }

  work<Data>(name: string, options: Partial<WorkerOptions>, process: (job: Job<Data>) => Promise<void>): Worker {
    const backend = this.opened();
    const worker = new backend.Worker(name, process, { ...backend.options, ...WORKER_DEFAULTS, ...options });
    this.workers.push(worker.on('error', (error) => this.warn(error)));
    return worker;
  }

  async close(): Promise<void> {
    const { backend } = this;
    this.backend = undefined;
    const closing = [...this.workers.map((worker) => worker.close(true)), ...this.all.map((queue) => queue.close())];
    await succeedsWithin(
      CLOSE_MS,
      Promise.allSettled(closing).then(() => backend?.close()),
    );
  }

  private entryOf(name: string): { queue: Queue; additions: Batcher<NewJob, unknown> } {
    const backend = this.opened();
    let entry = this.queues.get(name);
    if (!entry) {
      const queue = new backend.Queue(name, { ...backend.options, defaultJobOptions: JOB_DEFAULTS });
      queue.on('error', (error) => this.warn(error));
      entry = { queue, additions: new Batcher({ run: (jobs: NewJob[]) => queue.addBulk(jobs) }) };
      this.queues.set(name, entry);
    }
    return entry;
  }

  private opened(): QueueBackend {
    if (!this.backend) throw new Error('The queues are not open');
    return this.backend;
  }

  private warn(error: unknown): void {
    if (!this.backend || Date.now() - this.warnedAt < QUIET_MS) return;
    this.warnedAt = Date.now();
    const { message, code } = error as NodeJS.ErrnoException;
    this.logger.warn(`The queue backend reports: ${message || code}`);
  }
}
