import { A2aError, eventOf, isActive, isTerminal, type StreamResponse, type Task, type TaskState } from '@a2a/protocol';
import type { Follower, HeldSlice } from './follower.js';

/** A batch that takes more memory than this is large. */
const LARGE_COST = 8 * 2 ** 20;

export interface StreamEntry {
  /** The event's number in its task, from which a subscriber can resume. */
  seq: number;
  event: StreamResponse;
  /** Whether the stream ends here because the turn or the task has. */
  final: boolean;
  /** Whether it may be too large to be copied whole. */
  isLarge?: boolean;
}

export interface Snapshot {
  task: Task;
  seq: number;
  stamp?: number;
  /** What it has of the follower's hold. */
  cost: number;
  /** What more it takes, which its request has paid for. */
  sharedCost?: number;
}

/** A stream ends with the first turn that ends at event `turnEndFrom` or later, and in any case with the task. */
export interface StreamPlan {
  /** Given only the task's ids, the stream reads its opening Task when its reader asks for it. */
  opening: Snapshot | Pick<Task, 'id' | 'contextId'>;
  turnEndFrom: number;
  /** The task as it is now, for when the events that lead there are no longer kept. */
  reread: () => Promise<Snapshot>;
}

interface Batch {
  entries: StreamEntry[];
  cost: number;
}

/**
 * A Task and then its committed events, in batches. Whoever opens one reads it to its end or closes it. A batch lasts
 * until the next is asked for. It is then emptied, since a reader's suspended loop would keep it for as long as it waits.
 */
export class TaskStream {
  private readonly taskId: string;
  private readonly contextId: string;
  private readonly turnEndFrom: number;
  private readonly reread: () => Promise<Snapshot>;
  private given?: Batch;
  private ready?: Batch;
  private reading?: Promise<Batch | undefined>;
  private hasOpened = false;
  private ended = false;

  constructor(
    private readonly follower: Follower,
    { opening, turnEndFrom, reread }: StreamPlan,
  ) {
    const { id, contextId } = 'task' in opening ? opening.task : opening;
    this.taskId = id;
    this.contextId = contextId;
    this.turnEndFrom = turnEndFrom;
    this.reread = reread;
    if ('task' in opening) this.ready = this.batchOfSnapshot(opening);
  }

  /** Resolves to undefined after the last batch. A stream that ends without a final entry can be resumed. */
  async next(): Promise<StreamEntry[] | undefined> {
    if (this.given) {
      this.given.entries.length = 0;
      this.follower.hold.give(this.given.cost);
    }
    this.given = this.ready;
    this.ready = undefined;
    if (!this.given) {
      const reading = this.reading ?? this.read();
      this.reading = undefined;
      this.given = await reading;
    }
    return this.given?.entries;
  }

  /** The batch after the opening Task, which `next` will still give in its turn. */
  async peek(): Promise<StreamEntry[] | undefined> {
    return (await (this.reading ??= this.read()))?.entries;
  }

  /** Gives this one entry in place of everything else. */
  replaceWith(entry: StreamEntry): void {
    const cost = this.follower.hold.bytes;
    this.ready = { entries: [{ isLarge: cost > LARGE_COST, ...entry }], cost };
    this.reading = undefined;
    this.end();
  }

  close(): void {
    this.ended = true;
    this.follower.release();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<StreamEntry[]> {
    try {
      for (let batch; (batch = await this.next());) yield batch;
    } finally {
      this.close();
    }
  }

  private async read(): Promise<Batch | undefined> {
    const { follower } = this;
    const slice = this.ended ? undefined : this.hasOpened ? await follower.next() : 'gap';
    if (typeof slice !== 'string') return slice && this.batchOf(slice);
    const snapshot = slice === 'gap' ? await this.reread() : undefined;
    if (snapshot && snapshot.seq >= follower.seq) return this.batchOfSnapshot(snapshot);
    // A new Task would not take back what a reader has made of the lost events, and in 0.1 a stream has no Task.
    throw A2aError.unavailable("The task store has lost this task's last events. Get the task, or subscribe anew");
  }

  private batchOf({ firstSeq, changes, cost }: HeldSlice): Batch {
    const entries: StreamEntry[] = [];
    const isLarge = cost > LARGE_COST;
    for (const change of changes) {
      const seq = firstSeq + entries.length;
      const final = 'status' in change && this.endsAt(seq, change.status.state);
      entries.push({ seq, event: eventOf(this.taskId, this.contextId, change), final, isLarge });
      if (final) break;
    }
    return { entries, cost };
  }

  private batchOfSnapshot({ task, seq, stamp, cost, sharedCost = 0 }: Snapshot): Batch {
    this.hasOpened = true;
    this.follower.seq = seq;
    this.follower.stamp = stamp;
    const final = this.endsAt(seq, task.status.state);
    return { entries: [{ seq, event: { task }, final, isLarge: cost + sharedCost > LARGE_COST }], cost };
  }

  private endsAt(seq: number, state: TaskState): boolean {
    if (isTerminal(state) || (!isActive(state) && seq >= this.turnEndFrom)) this.end();
    return this.ended;
  }

  /** The last batch keeps its memory until it has been read. */
  private end(): void {
    this.ended = true;
    this.follower.close();
  }
}
