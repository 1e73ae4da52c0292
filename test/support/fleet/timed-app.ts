import { ConsoleLogger, Injectable, type INestApplication, type LogLevel, type Type } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import type { Job, Worker, WorkerOptions } from 'bullmq';
import { LivenessTimes } from '../../../libs/server/src/storage/liveness-times.js';
import { Queues } from '../../../libs/server/src/storage/queues/queues.js';
import type { Times } from './times.js';

function queuesPolledEvery(ms: number): Type<Queues> {
  @Injectable()
  class PolledQueues extends Queues {
    override work<Data>(name: string, options: Partial<WorkerOptions>, run: (job: Job<Data>) => Promise<void>): Worker {
      return super.work(name, { ...options, drainDelay: ms / 1000 }, run);
    }
  }
  return PolledQueues;
}

export async function createTimedApp(
  module: Type,
  { queuePollMs, ...times }: Times,
  logLevels: LogLevel[],
): Promise<INestApplication> {
  const builder = Test.createTestingModule({ imports: [module] }).setLogger(new ConsoleLogger({ logLevels }));
  builder.overrideProvider(LivenessTimes).useValue(Object.assign(new LivenessTimes(), times));
  if (queuePollMs) builder.overrideProvider(Queues).useClass(queuesPolledEvery(queuePollMs));
  return (await builder.compile()).createNestApplication();
}
