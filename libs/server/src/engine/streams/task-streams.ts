import { A2aError, isTerminal, stateName, type Task } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { idOf, type TaskHead, type TaskRecord } from '../../storage/tasks/task-record.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { TaskViews } from '../../storage/tasks/task.views.js';
import { TaskWriter } from '../../storage/tasks/task.writer.js';
import type { Follower } from './follower.js';
import { TaskFeed } from './task-feed.js';
import { TaskStream, type Snapshot, type StreamPlan } from './task-stream.js';

const UNCOUNTED = { take: async () => {}, tryTake: () => true, give: () => {} };

export interface SubscribeOptions {
  /** Resumes after this event, and works on a task that has ended too. */
  lastEventId?: string;
  /** Stays open through questions until the task ends, and works on a task that has ended too. */
  untilEnd?: boolean;
}

/** Opens streams, so that no event falls between the opening Task and what follows it. */
@Injectable()
export class TaskStreams {
  constructor(
    private readonly feed: TaskFeed,
    private readonly reader: TaskReader,
    private readonly writer: TaskWriter,
    private readonly views: TaskViews,
  ) {}

  /** For a turn that this process has just begun. It must be called before the turn's run can commit anything. */
  ofNewTurn(record: TaskRecord, historyLength?: number): Promise<TaskStream> {
    const follower = this.feed.follow(record.key, record.seq);
    // Another process may have acted on a task that is not this one's to run, and said so already.
    if (record.durable) follower.catchUp();
    return this.open(follower, record, historyLength, async () => ({
      opening: { task: await this.views.current(record, UNCOUNTED, { historyLength }), seq: record.seq },
      turnEndFrom: record.seq,
    }));
  }

  /** For the sender of a repeated message, who waits for the same turn as the first. */
  ofCurrentTurn(task: TaskHead, historyLength?: number): Promise<TaskStream> {
    return this.join(task, historyLength, async (record) => ({
      opening: await this.snapshotOf(record, historyLength),
      turnEndFrom: record.seq,
    }));
  }

  subscribe(task: TaskHead, { lastEventId, untilEnd }: SubscribeOptions): Promise<TaskStream> {
    if (isTerminal(task.state) && lastEventId === undefined && !untilEnd) {
      const message = `The task is ${stateName(task.state)}, so it has no events to come`;
      throw new A2aError('UNSUPPORTED_OPERATION', message, { metadata: { taskId: idOf(task) } });
    }
    const resumed = lastEventId === undefined ? undefined : seqOf(lastEventId, task);
    return this.join(task, undefined, async (record) => {
      const missedSome = resumed !== undefined && resumed < record.seq;
      const earlier: Task | undefined = missedSome ? await this.views.asOf(record, resumed, UNCOUNTED) : undefined;
      return {
        opening: earlier ? { task: earlier, seq: resumed! } : await this.snapshotOf(record),
        // A subscriber who has already seen the question is waiting for what comes of its answer.
        turnEndFrom: untilEnd ? Infinity : record.seq + (missedSome ? 0 : 1),
      };
    });
  }

  private join(
    task: TaskHead,
    historyLength: number | undefined,
    plan: (record: TaskRecord) => Promise<Start>,
  ): Promise<TaskStream> {
    const follower = this.feed.follow(task.key, task.seq);
    return this.open(follower, task, historyLength, async () => {
      if (!isTerminal(task.state)) await this.writer.watch(task.key);
      const record = await this.recordOf(task);
      const start = await plan(record);
      if (start.opening.seq < record.seq) follower.catchUp();
      return start;
    });
  }

  private async open(
    follower: Follower,
    task: TaskHead,
    historyLength: number | undefined,
    plan: () => Promise<Start>,
  ): Promise<TaskStream> {
    try {
      const start = await plan();
      follower.seq = start.opening.seq;
      const address = { key: task.key, chosenId: task.chosenId };
      return new TaskStream(follower, { reread: this.rereader(address, historyLength), ...start });
    } catch (error) {
      follower.close();
      throw error;
    }
  }

  /** Made apart from the rest, so that an open stream does not hold on to the task's content. */
  private rereader(address: Address, historyLength: number | undefined): () => Promise<Snapshot> {
    return async () => this.snapshotOf(await this.recordOf(address), historyLength);
  }

  private async recordOf(task: Address): Promise<TaskRecord> {
    const record = await this.reader.record(task.key, UNCOUNTED);
    if (!record) throw A2aError.taskNotFound(idOf(task));
    return record;
  }

  private async snapshotOf(record: TaskRecord, historyLength?: number): Promise<Snapshot> {
    return { task: await this.views.current(record, UNCOUNTED, { historyLength }), seq: record.seq };
  }
}

type Address = Pick<TaskHead, 'key' | 'chosenId'>;
type Start = Pick<StreamPlan, 'opening' | 'turnEndFrom'>;

function seqOf(lastEventId: string, task: TaskHead): number {
  const seq = /^\d+$/.test(lastEventId) ? Number(lastEventId) : 0;
  if (seq < 1 || seq > task.seq) throw A2aError.invalidField('Last-Event-ID', 'is not the id of an event of this task');
  return seq;
}
