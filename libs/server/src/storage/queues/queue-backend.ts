import type { BackendFactory, RedisQueueBackend, WorkerOptions } from 'bullmq';

/** Where BullMQ keeps this module's jobs. No process-wide default is touched, so the app's queues are not. */
export interface QueueBackend {
  kind: 'redis' | 'postgres';
  /** Typed as BullMQ's default, since the two differ only in what this module does not use. */
  factory: BackendFactory<RedisQueueBackend>;
  options: Pick<WorkerOptions, 'connection' | 'prefix' | 'drainDelay'>;
  ping(): Promise<unknown>;
  /** Makes the workers of one queue, or of all, look for jobs, where the backend cannot tell them itself. */
  wake?(queue?: string): void;
  close(): void;
}
