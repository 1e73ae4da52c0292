import type { TaskChange } from '@a2a/protocol';
import type { AbortKind } from '../../skills/skill.error.js';
import { costOf, costOfJson } from '../../storage/memory/costs.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { TaskWrite, type StepWrite, type TurnResult } from '../../storage/tasks/task-write.js';
import type { RunMemory } from './run-memory.js';
import { RunWriter } from './run.writer.js';

/** How far a skill may run ahead of its commits. */
const WINDOW = { changes: 2000, bytes: 2 ** 20 };
/** The objects of one change, beside its JSON. */
const CHANGE_BYTES = 400;

/** One run's writes, committed in order with one in flight at a time. */
export class RunLog {
  isAbandoned = false;
  /** The write that is waiting for its turn or its batch, or has just left with it. */
  private latest?: TaskWrite;
  /** The last event of the writes that are committed and were let go. */
  private seq: number;
  private committing: Promise<boolean> = Promise.resolve(true);

  /** `onBroken` is called when a write is refused or fails, before anything that waits for the log goes on. */
  constructor(
    private readonly task: TaskHead,
    private readonly writer: Pick<RunWriter, 'commit' | 'settle'>,
    private readonly memory: Pick<RunMemory, 'spend' | 'refund'>,
    private readonly onBroken: (kind: AbortKind) => void,
  ) {
    this.seq = task.seq;
  }

  get isFull(): boolean {
    const { latest } = this;
    return !!latest && !latest.sealed && (latest.changes.length >= WINDOW.changes || latest.bytes >= WINDOW.bytes);
  }

  /** A skill that does not wait when the log is full, as an Observable cannot, has its chunks of text joined. Returns the change as JSON otherwise. */
  addChange(change: TaskChange): string | undefined {
    const json = this.isFull && this.latest!.join(change) ? undefined : this.open().addChange(change);
    const uncommitted =
      json === undefined ? 0 : CHANGE_BYTES + ('artifact' in change ? costOf(json.length) : costOfJson(json));
    this.latest!.cost += uncommitted;
    this.memory.spend(uncommitted);
    return json;
  }

  addStep(step: StepWrite): void {
    const cost = CHANGE_BYTES + costOf(step.outcome.length);
    this.open().addStep(step);
    this.latest!.cost += cost;
    this.memory.spend(cost);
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
    this.isAbandoned = true;
  }

  private open(): TaskWrite {
    if (this.latest && !this.latest.sealed) return this.latest;
    const write = new TaskWrite(this.task, this.latest?.seq ?? this.seq);
    this.committing = this.committing.then((intact) => intact && this.commit(write));
    return (this.latest = write);
  }

  private async commit(write: TaskWrite): Promise<boolean> {
    let failure: unknown;
    try {
      if (await this.writer.commit(write, () => !this.isAbandoned)) return true;
    } catch (error) {
      failure = error;
    } finally {
      this.memory.refund(write.cost);
      this.seq = write.seq;
      if (this.latest === write) this.latest = undefined;
    }
    this.onBroken(await this.writer.settle(this.task, failure));
    return false;
  }
}
