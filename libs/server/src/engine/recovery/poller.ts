import { Injectable } from '@nestjs/common';
import { Routine } from '../../concurrency/routine.js';
import { Membership } from '../../storage/liveness/membership.js';
import { Queues } from '../../storage/queues/queues.js';
import { Commits } from '../../storage/tasks/commits.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { TaskFeed } from '../streams/task-feed.js';
import { Reconciler } from './reconciler.js';

const POLL_MS = 250;

/** Stands in for notifications while there is no connection that can receive them, as behind a pooler. */
@Injectable()
export class Poller {
  readonly routine = new Routine('A2aPoller', POLL_MS, () => this.poll());

  constructor(
    private readonly membership: Membership,
    private readonly feed: TaskFeed,
    private readonly reader: TaskReader,
    private readonly commits: Commits,
    private readonly queues: Queues,
    private readonly reconciler: Reconciler,
  ) {}

  private async poll(): Promise<void> {
    if (this.membership.hearsChanges) return;
    this.queues.wake();
    const checks = [...this.feed.positions()].map(async ([key, seq]) => {
      if ((await this.reader.head(key))?.seq !== seq) this.commits.elsewhere.next(key);
    });
    await Promise.all([...checks, this.reconciler.stopLostRuns()]);
  }
}
