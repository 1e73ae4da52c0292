import type { ArtifactChange, Metadata, TaskChange, TaskStatus } from '@a2a/protocol';
import type { Question, TaskHead } from './task-record.js';

export interface StepWrite {
  key: string;
  name: string;
  outcome: string;
}

/** What a turn leaves behind. */
export interface TurnResult {
  artifacts: ArtifactChange[];
  outputBytes: number;
  metadata?: Metadata;
  memory?: string;
  question?: Question;
  deadline?: Date;
  /** What went wrong, for operators. */
  error?: string;
}

/** What one run adds in one commit. It takes more until its batch leaves, and is fixed from then on. */
export class TaskWrite {
  readonly changes: TaskChange[] = [];
  readonly steps: StepWrite[] = [];
  bytes = 0;
  sealed = false;
  private readonly encoded: string[] = [];
  private status?: TaskStatus;
  private result?: TurnResult;
  private artifacts?: string;

  constructor(
    readonly task: TaskHead,
    readonly previousSeq: number,
  ) {}

  get seq(): number {
    return this.previousSeq + this.changes.length;
  }

  /** With what the turn leaves behind, which `bytes` does not count. */
  get size(): number {
    return this.bytes + (this.artifacts?.length ?? 0) + (this.result?.memory?.length ?? 0);
  }

  addChange(change: TaskChange): void {
    const json = JSON.stringify(change);
    this.changes.push(change);
    this.encoded.push(json);
    this.bytes += json.length;
    if ('status' in change) this.status = change.status;
  }

  addStep(step: StepWrite): void {
    this.steps.push(step);
    this.bytes += step.outcome.length;
  }

  endTurn(result: TurnResult): void {
    this.result = result;
    if (result.artifacts.length > 0) this.artifacts = JSON.stringify(result.artifacts);
  }

  /** Its values, in the order of the append statement's parameters. */
  seal(): unknown[] {
    this.sealed = true;
    const { task, status, result } = this;
    return [
      task.key,
      task.epoch,
      this.previousSeq,
      this.seq,
      `[${this.encoded.join(',')}]`,
      status?.state,
      status?.timestamp,
      JSON.stringify(status?.message),
      result !== undefined,
      this.artifacts,
      JSON.stringify(result?.metadata),
      result?.memory,
      JSON.stringify(result?.question),
      // As a duration, since the database's clock will judge it.
      result?.deadline && result.deadline.getTime() - Date.now(),
      result?.outputBytes,
      JSON.stringify(result?.error),
    ];
  }
}
