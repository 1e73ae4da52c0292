import type { TaskChange } from '@a2a/protocol';
import { throughOutage, tookTooLong } from '../../storage/database/outage.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { TaskWrite, type StepWrite, type TurnResult } from '../../storage/tasks/task-write.js';
import type { RunServices } from './run-services.js';

/** How far a skill may run ahead of its commits. */
const WINDOW = { changes: 2000, bytes: 2 ** 20 };

/** How often a write may run out of time, while the database takes others, before it counts as one that never fits. */
const MAX_TIMEOUTS = 3;

/** One run's writes, committed in order with one in flight at a time. It waits out database outages. */
export class RunLog {
  /** The write that is waiting for its turn or its batch, or has just left with it. */
  private latest?: TaskWrite;
  private committing: Promise<boolean> = Promise.resolve(true);
  private abandoned = false;

  /** `onBroken` is called with nothing when the fence refuses a write, or else with the error that failed it. */
  constructor(
    private readonly task: TaskHead,
    private readonly services: RunServices,
    private readonly onBroken: (error?: unknown) => Promise<void>,
  ) {}

  get isFull(): boolean {
    const { latest } = this;
    return !!latest && !latest.sealed && (latest.changes.length >= WINDOW.changes || latest.bytes >= WINDOW.bytes);
  }

  addChange(change: TaskChange): void {
    this.open().addChange(change);
  }

  addStep(step: StepWrite): void {
    this.open().addStep(step);
  }

  endTurn(lastChange: TaskChange, result: TurnResult): void {
    const write = this.open();
    write.addChange(lastChange);
    write.endTurn(result);
  }

  /** Resolves to whether everything that was added so far is committed. */
  committed(): Promise<boolean> {
    return this.committing;
  }

  /** Stops waiting for the database. */
  abandon(): void {
    this.abandoned = true;
  }

  private open(): TaskWrite {
    if (this.latest && !this.latest.sealed) return this.latest;
    const write = new TaskWrite(this.task, this.latest?.seq ?? this.task.seq);
    this.committing = this.committing.then((intact) => intact && this.commit(write));
    return (this.latest = write);
  }

  private async commit(write: TaskWrite): Promise<boolean> {
    const { writer } = this.services;
    let timeouts = 0;
    const attempt = async (isRetry: boolean): Promise<boolean> => {
      try {
        return await (isRetry ? this.appendAgain(write, timeouts > 0) : writer.append(write));
      } catch (error) {
        if (!tookTooLong(error)) throw error;
        await writer.assertWritable();
        if (++timeouts < MAX_TIMEOUTS) throw error;
        throw new Error(`A write of ${write.size} bytes does not fit in the time that a statement may take`, {
          cause: error,
        });
      }
    };
    let failure: unknown;
    try {
      if (await throughOutage(attempt, () => !this.abandoned)) return true;
    } catch (error) {
      failure = error;
    }
    await this.onBroken(failure);
    return false;
  }

  /** The fence refuses a write that was committed the first time, so a refusal has to be looked into. */
  private async appendAgain(write: TaskWrite, alone: boolean): Promise<boolean> {
    const { writer, reader, commits } = this.services;
    if (await writer.append(write, { alone })) return true;
    const stored = await reader.head(this.task.key);
    commits.elsewhere.next(this.task.key);
    return stored?.epoch === this.task.epoch && stored.seq === write.seq;
  }
}
