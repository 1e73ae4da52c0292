import { throughOutage } from '../../storage/database/outage.js';
import type { LogSlice } from '../../storage/tasks/commits.js';
import type { LogReader } from '../../storage/tasks/log.reader.js';

const UNCOUNTED = { take: async () => {}, tryTake: () => true, give: () => {} };

/** What a reader may have waiting in memory. One that falls further behind catches up from the log. */
const BUFFER_BYTES = 2 ** 20;

/** One reader's position in a task's log. It yields each later event once and in order, from memory where it can. */
export class Follower {
  private buffer: LogSlice[] = [];
  private bufferedBytes = 0;
  private behind = false;
  private closing = false;
  private wake?: () => void;

  constructor(
    readonly key: string,
    /** The last event that the reader has. */
    public seq: number,
    private readonly log: LogReader,
    private readonly onClose: (follower: Follower) => void,
  ) {}

  offer(slice: LogSlice): void {
    if (this.bufferedBytes > BUFFER_BYTES) {
      this.behind = true;
    } else {
      this.buffer.push(slice);
      this.bufferedBytes += slice.bytes;
    }
    this.wake?.();
  }

  /** Says that the log may hold events that were not offered. */
  catchUp(): void {
    this.behind = true;
    this.wake?.();
  }

  /** The reader still gets what was offered before. */
  close(): void {
    this.closing = true;
    this.onClose(this);
    this.wake?.();
  }

  /** The next events; 'gap' if they are no longer kept; undefined once closed. */
  async next(): Promise<LogSlice | 'gap' | undefined> {
    for (;;) {
      const buffered = this.takeBuffered();
      if (buffered) return buffered;
      if (this.closing) return undefined;
      if (!this.behind) {
        await new Promise<void>((resolve) => (this.wake = resolve));
        continue;
      }
      const read = await this.readLog();
      if (read) return read;
    }
  }

  private takeBuffered(): LogSlice | undefined {
    for (let slice; (slice = this.buffer.shift());) {
      this.bufferedBytes -= slice.bytes;
      const known = this.seq + 1 - slice.firstSeq;
      if (known < 0) this.behind = true;
      if (known < 0 || known >= slice.changes.length) continue;
      return this.advance(
        known > 0 ? { ...slice, firstSeq: this.seq + 1, changes: slice.changes.slice(known) } : slice,
      );
    }
    return undefined;
  }

  private async readLog(): Promise<LogSlice | 'gap' | undefined> {
    this.behind = false;
    const page = await throughOutage(
      () => this.log.page(this.key, this.seq, UNCOUNTED),
      () => !this.closing,
    );
    if (!page) return 'gap';
    if (page.taskSeq <= this.seq) return undefined;
    if (page.changes.length === 0) return this.takeBuffered() ?? 'gap';
    this.advance(page);
    if (page.taskSeq > this.seq) this.behind = true;
    return page;
  }

  private advance(slice: LogSlice): LogSlice {
    this.seq += slice.changes.length;
    return slice;
  }
}
