import type { ArtifactChange, StreamResponse, TaskChange } from './model/event.js';
import type { Part } from './model/message.js';
import { isActive, type Task } from './model/task.js';

/**
 * Reduces artifact changes to one per artifact, with the same effect on any task. Text appended to text of the same
 * kind joins it in one part. The changes that are added are never modified.
 */
export class ArtifactFold {
  private readonly byId = new Map<string, ArtifactChange>();

  get changes(): ArtifactChange[] {
    return [...this.byId.values()];
  }

  delete(artifactId: string): void {
    this.byId.delete(artifactId);
  }

  add(change: ArtifactChange): void {
    const { artifact: fields } = change;
    const { parts } = fields;
    const held = change.append ? this.byId.get(fields.artifactId) : undefined;
    if (!held) {
      this.byId.set(fields.artifactId, { ...change, artifact: { ...fields, parts: [...parts] } });
      return;
    }
    const { artifact } = held;
    artifact.name = fields.name ?? artifact.name;
    artifact.description = fields.description ?? artifact.description;
    artifact.extensions = fields.extensions ?? artifact.extensions;
    if (fields.metadata) artifact.metadata = { ...artifact.metadata, ...fields.metadata };
    held.lastChunk = change.lastChunk;
    parts.forEach((part, index) => {
      const last = index === 0 ? artifact.parts.at(-1) : undefined;
      const joined = last && join(last, part);
      if (joined) artifact.parts[artifact.parts.length - 1] = joined;
      else artifact.parts.push(part);
    });
  }
}

/** A2A has no event that removes an artifact. This one empties it for any client, and `TaskFold` drops it. */
export function withdrawalOf(artifactId: string): ArtifactChange {
  return { artifact: { artifactId, parts: [{ text: '' }] } };
}

export function isWithdrawal({ artifact, append, lastChunk }: ArtifactChange): boolean {
  const { name, description, metadata, parts } = artifact;
  return !(append || lastChunk || name || description || metadata) && parts.length === 1 && isBlank(parts[0]);
}

function join(last: Part, next: Part): Part | undefined {
  if (isBlank(next)) return last;
  if (isBlank(last)) return next;
  return continues(last, next) ? { ...last, text: `${last.text}${next.text}` } : undefined;
}

/** A chunk that only closes or empties an artifact. It leaves no part behind. */
function isBlank({ text, mediaType, filename, metadata }: Part): boolean {
  return text === '' && !mediaType && !filename && !metadata;
}

function continues(last: Part, next: Part): boolean {
  return (
    last.text !== undefined &&
    next.text !== undefined &&
    last.mediaType === next.mediaType &&
    last.filename === next.filename &&
    !last.metadata &&
    !next.metadata
  );
}

/** A task as its changes build it up, in time proportional to the changes. */
export class TaskFold {
  private current!: Task;
  private artifacts!: ArtifactFold;

  constructor(task: Task) {
    this.restart(task);
  }

  get task(): Task {
    const artifacts = this.artifacts.changes.map(({ artifact }) => ({ ...artifact, parts: [...artifact.parts] }));
    return Object.assign({}, this.current, { artifacts: artifacts.length > 0 ? artifacts : undefined });
  }

  apply(change: TaskChange): this {
    if ('artifact' in change) {
      if (isWithdrawal(change)) this.artifacts.delete(change.artifact.artifactId);
      else this.artifacts.add(change);
      return this;
    }
    const { status, metadata } = change;
    this.current.status = status;
    if (metadata) this.current.metadata = { ...this.current.metadata, ...metadata };
    // The message that ends a turn is part of the conversation; progress is not.
    if (status.message && !isActive(status.state)) {
      this.current.history = [...(this.current.history ?? []), status.message];
    }
    return this;
  }

  applyEvent({ task, statusUpdate, artifactUpdate }: StreamResponse): this {
    if (task) this.restart(task);
    const change = statusUpdate ?? artifactUpdate;
    return change ? this.apply(change) : this;
  }

  private restart(task: Task): void {
    this.current = Object.assign({}, task);
    this.artifacts = new ArtifactFold();
    for (const artifact of task.artifacts ?? []) this.artifacts.add({ artifact });
  }
}

/** Keeps the newest `length` messages of a task's history, or all of them when no length is given. */
export function withHistoryLength(task: Task, length: number | undefined): Task {
  if (length === undefined) return task;
  return { ...task, history: length === 0 ? undefined : task.history?.slice(-length) };
}
