import { Injectable, Logger } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { Queue, type Job, type JobsOptions, type Worker, type WorkerOptions } from 'bullmq';
import { Batcher } from '../../concurrency/batcher.js';
import { Pending } from '../../concurrency/pending.js';
import { succeedsWithin } from '../../concurrency/within.js';
import { Database } from '../database/database.js';
import { StorageSettings } from '../storage.settings.js';
import { QueueWorker } from './bullmq/queue.worker.js';
import { openBackend } from './open-backend.js';
import type { QueueBackend } from './queue-backend.js';

type NewJob = { name: string; data: unknown; opts: JobsOptions };
type Entry = { queue: Queue; additions: Batcher<NewJob, unknown> };

/** Postgres says what should be moving, so a job that has ended is of no further use, and a stalled one does no harm. */
const JOB_DEFAULTS: JobsOptions = { removeOnComplete: true, removeOnFail: true };
const WORKER_DEFAULTS: Partial<WorkerOptions> = {
  lockDuration: 10_000,
  stalledInterval: 5000,
  maxStalledCount: 1_000_000,
  runRetryDelay: 1000,
};

/** Jobs that may wait in memory for a backend that is away. */
const MAX_UNSENT = 10_000;
const CLOSE_MS = 500;
const QUIET_MS = 30_000;

/** This module's BullMQ queues and workers. Jobs carry ids only, and losing one loses nothing. */
@Injectable()
export class Queues {
  private readonly logger = new Logger('A2aQueues');
  private readonly queues = new Map<string, Entry>();
  private readonly workers: QueueWorker[] = [];
  private readonly unsent = new Pending();
  private backend?: QueueBackend;
  private warnedAt = 0;

  constructor(
    private readonly settings: StorageSettings,
    private readonly database: Database,
    private readonly moduleRef: ModuleRef,
  ) {}

  /** Undefined unless the queues are open. */
  get kind(): QueueBackend['kind'] | undefined {
    return this.backend?.kind;
  }

  get all(): Queue[] {
    return [...this.queues.values()].map(({ queue }) => queue);
  }

  async open(): Promise<void> {
    this.backend = await openBackend(this.settings, this.database, this.moduleRef);
  }

  queue(name: string): Queue {
    return this.entryOf(name).queue;
  }

  async ping(): Promise<void> {
    await this.opened().ping();
  }

  /** Says that a queue on Postgres has, or that any of them may have, a new job. The name is BullMQ's for it. */
  wake(name?: string): void {
    this.backend?.wake?.(name);
  }

  /** Adds in bulk with other jobs. It never rejects, since a sweep adds again whatever did not arrive. */
  async add(name: string, data: object, opts: JobsOptions): Promise<void> {
    if (this.unsent.size >= MAX_UNSENT) return;
    try {
      await this.unsent.track(this.entryOf(name).additions.add({ name, data, opts }));
    } catch (error) {
      this.warn(error);
    }
  }

  work<Data>(name: string, options: Partial<WorkerOptions>, process: (job: Job<Data>) => Promise<void>): Worker {
    const backend = this.opened();
    const worker = new QueueWorker(
      this.database.server.schema.of(name),
      process,
      { ...backend.options, ...WORKER_DEFAULTS, ...options },
      backend.factory,
    );
    this.workers.push(worker.on('error', (error) => this.warn(error)));
    return worker;
  }

  /** Sends the last jobs, such as those of tasks that were handed over, unless the backend is away. */
  async close(): Promise<void> {
    const { backend } = this;
    this.backend = undefined;
    await succeedsWithin(CLOSE_MS, this.unsent.settled());
    const workers = this.workers.map((worker) => worker.closeWithin(CLOSE_MS));
    await Promise.all([...workers, ...this.all.map((queue) => succeedsWithin(CLOSE_MS, queue.close()))]);
    backend?.close();
  }

  private entryOf(name: string): Entry {
    const backend = this.opened();
    let entry = this.queues.get(name);
    if (!entry) {
      const options = { ...backend.options, defaultJobOptions: JOB_DEFAULTS };
      const queue = new Queue(this.database.server.schema.of(name), options, backend.factory);
      queue.on('error', (error) => this.warn(error));
      entry = { queue, additions: new Batcher({ run: (jobs: NewJob[]) => this.addAll(queue, jobs) }) };
      this.queues.set(name, entry);
    }
    return entry;
  }

  private async addAll(queue: Queue, jobs: NewJob[]): Promise<unknown[]> {
    // On Postgres, adding in bulk makes two temporary tables, which is slow for one job.
    const [{ name, data, opts }] = jobs;
    const added = jobs.length === 1 ? [await queue.add(name, data, opts)] : await queue.addBulk(jobs);
    // A process that listens is told by BullMQ, and would look twice.
    if (!this.database.server.directConfig) this.wake(queue.name);
    return added;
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
