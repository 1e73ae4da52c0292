import { InjectQueue } from '@nestjs/bullmq';
import { Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { Queue } from 'bullmq';

/** A durable skill's queue is an ordinary BullMQ queue, whether it is on Redis or in the database. */
@Injectable()
export class ExpensesBacklog implements OnApplicationBootstrap {
  private readonly logger = new Logger(ExpensesBacklog.name);

  constructor(@InjectQueue('expenses') private readonly queue: Queue) {}

  /** Not awaited, so that the agent starts even while Redis is away. */
  onApplicationBootstrap(): void {
    this.queue.getJobCountByTypes('waiting', 'active').then(
      (count) => this.logger.log(`Expense reports in the queue: ${count}`),
      (error: Error) => this.logger.warn(`Cannot count the expense reports: ${error.message}`),
    );
  }
}
