import { withdrawalOf, type ArtifactChange, type Part } from '@a2a/protocol';
import { SkillError } from '../../skills/skill.error.js';
import type { ArtifactOptions } from '../../skills/task-context.js';
import type { TaskRecord } from '../../storage/tasks/task-record.js';
import type { KeptFold } from './kept-fold.js';
import type { RunLog } from './run-log.js';

/** One piece of output, in a form that a step can store and replay. */
export interface Output {
  parts: Part[];
  /** A named artifact. Without one, chunks in a row share an artifact and anything else is an artifact by itself. */
  to?: ArtifactOptions;
  /** Whether more may follow in the same artifact. */
  isChunk: boolean;
  /** Takes the place of what the artifact holds. */
  replaces?: boolean;
}

const CLOSING: Part[] = [{ text: '' }];

/** What even an empty part or event counts for, so that the limit bounds their number too. */
const MIN_BYTES = 16;

/** Turns a run's output into artifact events. */
export class TurnOutput {
  /** Artifact ids by name. The empty name stands for the chunks that have none. */
  private readonly ids = new Map<string, string>();
  private readonly open = new Set<string>();
  private count = 0;
  bytes: number;

  constructor(
    private readonly task: TaskRecord,
    private readonly limitBytes: number,
    private readonly log: Pick<RunLog, 'addChange'>,
    private readonly fold: KeptFold,
  ) {
    this.bytes = task.outputBytes;
  }

  /** Withdraws what an earlier run of this turn produced. This run gives the same ids again, in the same order. */
  withdrawEarlierRun(): void {
    for (const { artifact } of this.task.artifacts) this.log.addChange(withdrawalOf(artifact.artifactId));
  }

  add({ parts, to, isChunk, replaces }: Output): void {
    this.charge(parts);
    if (!to && isChunk && parts[0].text === '') return;
    const name = to?.name ?? '';
    if (!to && !isChunk) this.close(name);
    const known = this.ids.get(name);
    if (known && !replaces && !this.open.has(name)) throw new Error(`The artifact "${name}" has already ended`);
    const artifactId = known ?? `turn-${this.task.turn}-artifact-${++this.count}`;
    const lastChunk = !isChunk || undefined;
    if (to || isChunk) this.ids.set(name, artifactId);
    if (isChunk) this.open.add(name);
    else this.open.delete(name);
    const content = parts.length > 0 ? parts : CLOSING;
    if (known && !replaces) this.change({ artifact: { artifactId, parts: content }, append: true, lastChunk });
    else this.change({ artifact: { artifactId, ...to, parts: content }, lastChunk });
  }

  closeAll(): void {
    for (const name of this.open) this.close(name);
  }

  /** Counts anything that the task stores against its limit. */
  charge(content: Part[] | string): void {
    const sizes = typeof content === 'string' ? [Buffer.byteLength(content)] : content.map(sizeOf);
    const bytes = sizes.reduce((sum, size) => sum + Math.max(size, MIN_BYTES), 0) || MIN_BYTES;
    this.assertRoomFor(bytes);
    this.bytes += bytes;
  }

  /** By itself, for what each turn replaces rather than adds to. */
  assertRoomFor(bytes: number): void {
    if (this.bytes + bytes > this.limitBytes) {
      throw new SkillError(`The task's output went past the limit of ${this.limitBytes} bytes`);
    }
  }

  private close(name: string): void {
    if (!this.open.delete(name)) return;
    this.change({ artifact: { artifactId: this.ids.get(name)!, parts: CLOSING }, append: true, lastChunk: true });
    if (name === '') this.ids.delete(name);
  }

  private change(change: ArtifactChange): void {
    this.fold.add(change, this.log.addChange(change));
  }
}

function sizeOf({ text, raw, ...rest }: Part): number {
  const content = text === undefined ? (raw?.length ?? 0) : Buffer.byteLength(text);
  return content + JSON.stringify(rest).length - '{}'.length;
}
