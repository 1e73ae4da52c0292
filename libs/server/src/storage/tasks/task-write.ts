import type { ArtifactChange, Metadata, TaskChange, TaskStatus } from '@a2a/protocol';
import { appendedText } from '../memory/appended-text.js';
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

/** Chunks are joined up to about this many characters. */
const JOINED_LENGTH = 32 * 1024;

/** What one run adds in one commit. It takes more until its batch leaves, and is fixed from then on. */
export class TaskWrite {
  readonly changes: TaskChange[] = [];
  readonly steps: StepWrite[] = [];
  bytes = 0;
  /** The memory that it takes until it is committed. */
  cost = 0;
  sealed = false;
  private readonly encoded: string[] = [];
  /** Text that has yet to be joined to the last change. */
  private tail = '';
  private log?: string;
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

  /** Returns the change as JSON. */
  addChange(change: TaskChange): string {
    this.joinTail();
    const json = JSON.stringify(change);
    this.changes.push(change);
    this.encoded.push(json);
    this.bytes += json.length;
    if ('status' in change) this.status = change.status;
    return json;
  }

  /** Makes one event of a chunk of text and the chunk before it. False if they are not two of that kind. */
  join(change: TaskChange): boolean {
    const last = this.changes.at(-1);
    const [before, text] = [appendedText(last), appendedText(change)];
    if (before === undefined || text === undefined || before.length + this.tail.length > JOINED_LENGTH) return false;
    if ((last as ArtifactChange).artifact.artifactId !== (change as ArtifactChange).artifact.artifactId) return false;
    this.tail += text;
    this.bytes += text.length;
    return true;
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
    this.joinTail();
    this.sealed = true;
    const { task, status, result } = this;
    return [
      task.key,
      task.epoch,
      this.previousSeq,
      this.seq,
      (this.log ??= `[${this.encoded.splice(0).join(',')}]`),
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

  private joinTail(): void {
    if (this.tail === '') return;
    const last = this.changes.pop() as ArtifactChange;
    const joined = { ...last, artifact: { ...last.artifact, parts: [{ text: appendedText(last)! + this.tail }] } };
    this.changes.push(joined);
    this.encoded.splice(-1, 1, JSON.stringify(joined));
    this.tail = '';
  }
}
