import type { TaskChange } from '@a2a/protocol';
import { ShortOfMemory, type Hold } from '../../concurrency/hold.js';
import { Tally } from '../../concurrency/tally.js';
import { throughOutage } from '../../storage/database/outage.js';
import { endOfTurnIn, type LogSlice } from '../../storage/tasks/commits.js';
import type { LogPage, LogReader } from '../../storage/tasks/log.reader.js';

/** What a reader may have waiting in memory. One that falls further behind catches up from the log. */
const BUFFER_COST = 4 * 2 ** 20;
/** A commit that takes more than this is never kept for a reader. */
const LARGEST_COMMIT_COST = 16 * 2 ** 20;

/** Events, and what they have of their follower's hold. Their reader gives that back. */
export interface HeldSlice {
  firstSeq: number;
  changes: TaskChange[];
  stamp?: number;
  cost: number;
}

/** Why the log cannot be followed: its next events are no longer kept, or it has lost some that the reader has. */
export type Break = 'gap' | 'rewound';

/** One reader's position in a task's log. It yields each later event once and in order, from memory where it can. */
export class Follower {
  /** That of event `seq`. It is not known for the event that begins a turn until the log has been read. */
  stamp: number | undefined = undefined;
  /** Whether the log has to be read before the reader can go on. */
  behind = false;
  isClosed = false;
  private readonly buffer: HeldSlice[] = [];
  private bufferedCost = 0;
  private wantsEvents = true;
  private wake?: () => void;

  constructor(
    readonly key: string,
    /** The last event that the reader has. */
    public seq: number,
    readonly hold: Hold,
    private readonly log: LogReader,
    private readonly onClose: (follower: Follower) => void,
  ) {}

  offer(commit: LogSlice & { cost: number }): void {
    const { firstSeq, changes, stamp, cost } = commit;
    if (!this.wantsEvents && !endOfTurnIn(commit)) return;
    const fits = this.wantsEvents && this.bufferedCost <= BUFFER_COST && cost <= LARGEST_COMMIT_COST;
    if (!fits || !this.hold.tryTake(cost)) return this.catchUp();
    this.buffer.push({ firstSeq, changes, stamp, cost });
    this.bufferedCost += cost;
    this.wake?.();
  }

  /** Says that the log may hold events that were not offered, or may have lost some. */
  catchUp(): void {
    this.behind = true;
    this.wake?.();
  }

  /** The reader still gets what was offered before. */
  close(): void {
    this.isClosed = true;
    this.onClose(this);
    if (this.hold.isWaiting) this.hold.release();
    this.wake?.();
  }

  /** For a reader who is done, with all that it was given. */
  readonly release = (): void => {
    this.close();
    this.buffer.length = 0;
    this.hold.release();
  };

  /** The next events, or undefined once closed. */
  async next(): Promise<HeldSlice | Break | undefined> {
    for (;;) {
      // The log comes first, since only it can tell whether what was offered follows from what the reader has.
      const next = this.behind && !this.isClosed ? await this.readLog() : this.takeBuffered();
      if (next) return next;
      if (this.buffer.length > 0) continue;
      if (this.isClosed) return undefined;
      if (!this.behind) await new Promise<void>((resolve) => (this.wake = resolve));
    }
  }

  /** In place of `next`, for a reader who has no more use for events. Resolves when the turn may have ended. */
  async nextNews(): Promise<void> {
    this.wantsEvents = false;
    if (this.buffer.splice(0).length > 0) this.behind = true;
    this.hold.give(this.hold.bytes);
    while (!this.behind && !this.isClosed) await new Promise<void>((resolve) => (this.wake = resolve));
    this.behind = false;
  }

  private takeBuffered(): HeldSlice | undefined {
    for (let slice; (slice = this.buffer.shift());) {
      const { firstSeq, changes, stamp, cost } = slice;
      this.bufferedCost -= cost;
      const known = this.seq + 1 - firstSeq;
      const isOtherCommit = known > 0 && known <= changes.length && stamp !== this.stamp;
      if (known === 0) return this.advance(slice);
      if (known > 0 && known < changes.length && !isOtherCommit) {
        return this.advance({ firstSeq: this.seq + 1, changes: changes.slice(known), stamp, cost });
      }
      this.hold.give(cost);
      if (known < 0 || isOtherCommit) return void (this.behind = true);
    }
    return undefined;
  }

  private async readLog(): Promise<HeldSlice | Break | undefined> {
    this.behind = false;
    const taken = new Tally(this.hold);
    let page: LogPage | undefined;
    try {
      page = await throughOutage(
        () => this.log.page(this.key, this.seq, taken),
        () => !this.isClosed,
      );
    } catch (error) {
      if (error instanceof ShortOfMemory) return undefined;
      throw error;
    }
    if (!page) return 'gap';
    const { firstSeq, changes, stamp, taskSeq } = page;
    const isRewound = this.isRewound(page);
    if (!isRewound && changes.length > 0) {
      if (taskSeq > this.seq + changes.length) this.behind = true;
      return this.advance({ firstSeq, changes, stamp, cost: taken.bytes });
    }
    taken.give(taken.bytes);
    if (isRewound) return 'rewound';
    this.stamp ??= stamp;
    return taskSeq === this.seq ? undefined : (this.takeBuffered() ?? 'gap');
  }

  private isRewound({ taskSeq, isActive, stampBefore }: LogPage): boolean {
    if (taskSeq < this.seq) return true;
    if (this.stamp === undefined) return taskSeq === this.seq && !isActive;
    return stampBefore !== undefined && stampBefore !== this.stamp;
  }

  private advance(slice: HeldSlice): HeldSlice {
    this.seq += slice.changes.length;
    this.stamp = slice.stamp;
    return slice;
  }
}
