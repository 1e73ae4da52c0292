import { eventOf, isActive, isTerminal, type StreamResponse, type Task, type TaskState } from '@a2a/protocol';
import type { LogSlice } from '../../storage/tasks/commits.js';
import type { Follower } from './follower.js';

export interface StreamEntry {
  /** The event's number in its task, from which a subscriber can resume. */
  seq: number;
  event: StreamResponse;
  /** Whether the stream ends here because the turn or the task has. */
  final: boolean;
}

export interface Snapshot {
  task: Task;
  seq: number;
}

/** A stream ends with the first turn that ends at event `turnEndFrom` or later, and in any case with the task. */
export interface StreamPlan {
  opening: Snapshot;
  turnEndFrom: number;
  /** The task as it is now, for when the events that lead there are no longer kept. */
  reread: () => Promise<Snapshot>;
}

/** A Task and then its committed events, in batches. Whoever opens one reads it to its end or closes it. */
export class TaskStream {
  private readonly taskId: string;
  private readonly contextId: string;
  private readonly turnEndFrom: number;
  private readonly reread: () => Promise<Snapshot>;
  private ready?: StreamEntry[];
  private reading?: Promise<StreamEntry[] | undefined>;
  private ended = false;

  constructor(
    private readonly follower: Follower,
    { opening, turnEndFrom, reread }: StreamPlan,
  ) {
    this.taskId = opening.task.id;
    this.contextId = opening.task.contextId;
    this.turnEndFrom = turnEndFrom;
    this.reread = reread;
    this.ready = this.entriesOfSnapshot(opening);
  }

  /** Resolves to undefined after the last batch. A stream that ends without a final entry can be resumed. */
  next(): Promise<StreamEntry[] | undefined> {
    const { ready, reading } = this;
    this.ready = undefined;
    if (ready) return Promise.resolve(ready);
    this.reading = undefined;
    return reading ?? this.read();
  }

  /** The batch after the opening Task, which `next` will still give in its turn. */
  peek(): Promise<StreamEntry[] | undefined> {
    return (this.reading ??= this.read());
  }

  /** Gives this one entry in place of everything else. */
  replaceWith(entry: StreamEntry): void {
    this.ready = [entry];
    this.reading = undefined;
    this.close();
  }

  close(): void {
    this.ended = true;
    this.follower.close();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<StreamEntry[]> {
    try {
      for (let batch; (batch = await this.next());) yield batch;
    } finally {
      this.close();
    }
  }

  private async read(): Promise<StreamEntry[] | undefined> {
    const slice = this.ended ? undefined : await this.follower.next();
    if (slice !== 'gap') return slice && this.entriesOf(slice);
    const snapshot = await this.reread();
    this.follower.seq = snapshot.seq;
    return this.entriesOfSnapshot(snapshot);
  }

  private entriesOf({ firstSeq, changes }: LogSlice): StreamEntry[] {
    const entries: StreamEntry[] = [];
    for (const change of changes) {
      const seq = firstSeq + entries.length;
      const final = 'status' in change && this.endsAt(seq, change.status.state);
      entries.push({ seq, event: eventOf(this.taskId, this.contextId, change), final });
      if (final) break;
    }
    return entries;
  }

  private entriesOfSnapshot({ task, seq }: Snapshot): StreamEntry[] {
    return [{ seq, event: { task }, final: this.endsAt(seq, task.status.state) }];
  }

  private endsAt(seq: number, state: TaskState): boolean {
    if (isTerminal(state) || (!isActive(state) && seq >= this.turnEndFrom)) this.close();
    return this.ended;
  }
}
