import { A2aError, isActive, TaskFold, withHistoryLength, type Task } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { ShortOfMemory, type Hold } from '../../concurrency/hold.js';
import type { Memory } from '../../concurrency/tally.js';
import { throughOutage } from '../../storage/database/outage.js';
import { costInFold } from '../../storage/memory/costs.js';
import { idOf, type TaskHead, type TaskRecord } from '../../storage/tasks/task-record.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { TaskViews } from '../../storage/tasks/task.views.js';
import { TaskWriter } from '../../storage/tasks/task.writer.js';
import type { Call } from '../call.js';
import type { Follower } from './follower.js';
import { TaskFeed } from './task-feed.js';

/** What blocking sends answer with: the task at the end of its turn, or as it stands at shutdown. */
@Injectable()
export class TurnResults {
  constructor(
    private readonly feed: TaskFeed,
    private readonly reader: TaskReader,
    private readonly writer: TaskWriter,
    private readonly views: TaskViews,
  ) {}

  /** For a turn that this process has just begun. It must be called before the turn's run can commit anything. */
  async ofNewTurn(call: Call, record: TaskRecord, historyLength?: number): Promise<Task> {
    const follower = this.feed.followTurn(call, record);
    // Another process may have acted on a task that is not this one's to run, and said so already.
    if (record.durable) follower.catchUp();
    try {
      const task = await this.fold(follower, record, call.memory, historyLength);
      return task ?? (await this.readAtEnd(follower, record, call.memory, historyLength));
    } finally {
      follower.release();
    }
  }

  /** For the sender of a repeated message, who waits for the same turn as the first. */
  async ofCurrentTurn(call: Call, task: TaskHead, historyLength?: number): Promise<Task> {
    const follower = this.feed.followTurn(call, task);
    try {
      if (isActive(task.state)) await this.writer.watch(task.key);
      return await this.readAtEnd(follower, task, call.memory, historyLength);
    } finally {
      follower.release();
    }
  }

  /** Undefined if the log breaks off, or the fold would have to wait for memory, which the run may need. */
  private async fold(
    follower: Follower,
    record: TaskRecord,
    hold: Hold,
    historyLength?: number,
  ): Promise<Task | undefined> {
    let fold: TaskFold;
    try {
      fold = new TaskFold(await this.views.current(record, withoutWaiting(hold), { historyLength }));
    } catch (error) {
      if (error instanceof ShortOfMemory) return undefined;
      throw error;
    }
    for (let slice; (slice = await follower.next());) {
      if (typeof slice === 'string') return undefined;
      const { changes, cost } = slice;
      const end = changes.findIndex((change) => 'status' in change && !isActive(change.status.state));
      follower.hold.give(cost);
      const kept = end < 0 ? changes.reduce((sum, change) => sum + costInFold(change), 0) : cost;
      if (!hold.tryTake(kept)) return undefined;
      for (const change of end < 0 ? changes : changes.slice(0, end + 1)) fold.apply(change);
      if (end >= 0) return withHistoryLength(fold.task, historyLength);
    }
    return follower.behind ? undefined : withHistoryLength(fold.task, historyLength);
  }

  private async readAtEnd(follower: Follower, task: TaskHead, hold: Hold, historyLength?: number): Promise<Task> {
    const readHead = (): Promise<TaskHead | undefined> => this.reader.head(task.key);
    hold.give(hold.bytes);
    follower.catchUp();
    for (await follower.nextNews(); !follower.isClosed; await follower.nextNews()) {
      const head = withTurn(task, await throughOutage(readHead, () => !follower.isClosed));
      if (!isActive(head.state)) break;
      follower.seq = head.seq;
    }
    const record = withTurn(task, await this.reader.record(task.key, hold));
    return this.views.current(record, hold, { historyLength });
  }
}

function withoutWaiting(hold: Hold): Memory {
  return {
    take: (bytes) => (hold.tryTake(bytes) ? Promise.resolve() : Promise.reject(new ShortOfMemory())),
    tryTake: (bytes) => hold.tryTake(bytes),
    give: (bytes) => hold.give(bytes),
  };
}

/** The stored task, unless it is gone or the database has lost the turn that was `begun`. */
function withTurn<Stored extends TaskHead>(begun: TaskHead, stored: Stored | undefined): Stored {
  if (!stored) throw A2aError.taskNotFound(idOf(begun));
  if (stored.turn >= begun.turn) return stored;
  throw A2aError.unavailable('The task store has lost this message. Send it again');
}
