import type { TaskChange } from '@a2a/protocol';
import type { AbortKind } from '../../skills/skill.error.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { TaskWrite, type StepWrite, type TurnResult } from '../../storage/tasks/task-write.js';
import { RunWriter } from './run.writer.js';

/** How far a skill may run ahead of its commits. */
const WINDOW = { changes: 2000, bytes: 2 ** 20 };

/** One run's writes, committed in order with one in flight at a time. */
export class RunLog {
  /** The write that is waiting for its turn or its batch, or has just left with it. */
  private latest?: TaskWrite;
  private committing: Promise<boolean> = Promise.resolve(true);
  private abandoned = false;

  /** `onBroken` is called when a write is refused or fails, before anything that waits for the log goes on. */
  constructor(
    private readonly task: TaskHead,
    private readonly writer: Pick<RunWriter, 'commit' | 'settle'>,
    private readonly onBroken: (kind: AbortKind) => void,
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
    let failure: unknown;
    try {
      if (await this.writer.commit(write, () => !this.abandoned)) return true;
    } catch (error) {
      failure = error;
    }
    this.onBroken(await this.writer.settle(this.task, failure));
    return false;
  }
}
