import { A2aError, isTerminal, stateName } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { Hold } from '../../concurrency/hold.js';
import { Tally } from '../../concurrency/tally.js';
import { throughOutage } from '../../storage/database/outage.js';
import { LogReader } from '../../storage/tasks/log.reader.js';
import { idOf, type TaskHead, type TaskRecord } from '../../storage/tasks/task-record.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { TaskViews } from '../../storage/tasks/task.views.js';
import { TaskWriter } from '../../storage/tasks/task.writer.js';
import type { Call } from '../call.js';
import type { Follower } from './follower.js';
import { TaskFeed } from './task-feed.js';
import { TaskStream, type Snapshot, type StreamPlan } from './task-stream.js';

export interface SubscribeOptions {
  /** Resumes after this event, and works on a task that has ended too. */
  lastEventId?: string;
  /** Stays open through questions until the task ends, and works on a task that has ended too. */
  untilEnd?: boolean;
}

/** Opens streams, so that no event falls between the opening Task and what follows it. They close when their caller goes. */
@Injectable()
export class TaskStreams {
  constructor(
    private readonly feed: TaskFeed,
    private readonly reader: TaskReader,
    private readonly log: LogReader,
    private readonly writer: TaskWriter,
    private readonly views: TaskViews,
  ) {}

  /** For a turn that this process has just begun. It must be called before the turn's run can commit anything. */
  ofNewTurn(call: Call, record: TaskRecord, historyLength?: number): Promise<TaskStream> {
    const follower = this.feed.followTurn(call, record);
    // Another process may have acted on a task that is not this one's to run, and said so already.
    if (record.durable) follower.catchUp();
    return this.open(follower, record, historyLength, async (taken) => {
      const task = await this.views.current(record, taken, { historyLength });
      const opening = { task, seq: record.seq, cost: taken.bytes, sharedCost: call.requestMemory?.bytes };
      return { opening, turnEndFrom: record.seq };
    });
  }

  /** For the sender of a repeated message, who waits for the same turn as the first. */
  ofCurrentTurn(call: Call, task: TaskHead, historyLength?: number): Promise<TaskStream> {
    return this.join(call, this.feed.followTurn(call, task), task, historyLength, async (record, taken) => ({
      opening: await this.snapshotOf(record, taken, historyLength),
      turnEndFrom: record.seq,
    }));
  }

  subscribe(call: Call, task: TaskHead, { lastEventId, untilEnd }: SubscribeOptions): Promise<TaskStream> {
    if (isTerminal(task.state) && lastEventId === undefined && !untilEnd) {
      const message = `The task is ${stateName(task.state)}, so it has no events to come`;
      throw new A2aError('UNSUPPORTED_OPERATION', message, { metadata: { taskId: idOf(task) } });
    }
    if (call.untilEnd && lastEventId === undefined) return this.asOneOfMany(call, task);
    const resumed = lastEventId === undefined ? undefined : seqOf(lastEventId, task);
    return this.join(call, this.feed.follow(call, task), task, undefined, async (record, taken) => {
      const missedSome = resumed !== undefined && resumed < record.seq;
      const earlier = missedSome ? await this.snapshotAt(resumed, record, taken) : undefined;
      return {
        opening: earlier ?? (await this.snapshotOf(record, taken)),
        // A subscriber who has already seen the question is waiting for what comes of its answer.
        turnEndFrom: untilEnd ? Infinity : record.seq + (missedSome ? 0 : 1),
      };
    });
  }

  /** The tasks of a feed may not fit in memory together, and none is written out until all of their streams are open. */
  private asOneOfMany(call: Call, task: TaskHead): Promise<TaskStream> {
    return this.open(this.feed.follow(call, task), task, undefined, async () => {
      if (!isTerminal(task.state)) await this.writer.watch(task.key);
      return { opening: { id: idOf(task), contextId: task.contextId }, turnEndFrom: Infinity };
    });
  }

  private join(
    { memory }: Call,
    follower: Follower,
    task: TaskHead,
    historyLength: number | undefined,
    plan: (record: TaskRecord, taken: Tally) => Promise<Start & { opening: Snapshot }>,
  ): Promise<TaskStream> {
    follower.hold.patienceMs = memory.patienceMs;
    return this.open(follower, task, historyLength, async (taken) => {
      if (!isTerminal(task.state)) await this.writer.watch(task.key);
      const record = await this.recordOf(task, taken);
      const start = await plan(record, taken);
      if (start.opening.seq < record.seq) follower.catchUp();
      return start;
    });
  }

  private async open(
    follower: Follower,
    task: TaskHead,
    historyLength: number | undefined,
    plan: (taken: Tally) => Promise<Start>,
  ): Promise<TaskStream> {
    try {
      const start = await plan(new Tally(follower.hold));
      follower.hold.patienceMs = undefined;
      const address = { key: task.key, chosenId: task.chosenId };
      return new TaskStream(follower, { reread: this.rereader(follower, address, historyLength), ...start });
    } catch (error) {
      follower.release();
      throw error;
    }
  }

  /** Made apart from the rest, so that an open stream does not hold on to the task's content. */
  private rereader(follower: Follower, address: Address, historyLength: number | undefined): () => Promise<Snapshot> {
    const reread = async (hold: Hold): Promise<Snapshot> => {
      const taken = new Tally(hold);
      try {
        return await this.snapshotOf(await this.recordOf(address, taken), taken, historyLength);
      } catch (error) {
        taken.give(taken.bytes);
        throw error;
      }
    };
    return () =>
      throughOutage(
        () => reread(follower.hold),
        () => !follower.isClosed,
      );
  }

  private async recordOf(task: Address, taken: Tally): Promise<TaskRecord> {
    const record = await this.reader.record(task.key, taken);
    if (!record) throw A2aError.taskNotFound(idOf(task));
    return record;
  }

  private async snapshotOf(record: TaskRecord, taken: Tally, historyLength?: number): Promise<Snapshot> {
    const stamp = await this.log.stampOf(record.key, record.seq);
    const task = await this.views.current(record, taken, { historyLength });
    return { task, seq: record.seq, stamp, cost: taken.bytes };
  }

  /** Undefined if the log no longer goes back to that event. */
  private async snapshotAt(seq: number, record: TaskRecord, taken: Tally): Promise<Snapshot | undefined> {
    const before = taken.bytes;
    const stamp = await this.log.stampOf(record.key, seq);
    const task = await this.views.asOf(record, seq, taken);
    if (task) return { task, seq, stamp, cost: taken.bytes };
    taken.give(taken.bytes - before);
    return undefined;
  }
}

type Address = Pick<TaskHead, 'key' | 'chosenId'>;
type Start = Pick<StreamPlan, 'opening' | 'turnEndFrom'>;

function seqOf(lastEventId: string, task: TaskHead): number {
  const seq = /^\d+$/.test(lastEventId) ? Number(lastEventId) : 0;
  if (seq < 1 || seq > task.seq) throw A2aError.invalidField('Last-Event-ID', 'is not the id of an event of this task');
  return seq;
}
