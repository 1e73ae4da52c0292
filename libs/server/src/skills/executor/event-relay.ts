import {
  isActive,
  TaskFold,
  TaskState,
  type Artifact,
  type ArtifactChange,
  type Metadata,
  type StreamResponse,
  type Task,
  type TaskStatus,
} from '@a2a/protocol';
import { Parts } from '../content.js';
import { TurnEnding, type ArtifactWriter, type TaskContext } from '../task-context.js';

/** The task as its executor knows it, with the executor's own artifact ids. */
export type Published = Pick<Task, 'status' | 'artifacts' | 'metadata'>;

interface Shown {
  writer: ArtifactWriter;
  ended: boolean;
}

/** Makes the events that an executor publishes in one turn the output of that turn. */
export class EventRelay {
  private readonly fold: TaskFold;
  /** By the executor's id. */
  private readonly shown = new Map<string, Shown>();
  private readonly names = new Set<string>();
  private over = false;

  constructor(private readonly task: TaskContext<Published>) {
    const { id, contextId, state } = task;
    this.fold = new TaskFold({ id, contextId, status: { state: TaskState.Submitted }, ...state });
  }

  get published(): Published {
    const { status, artifacts, metadata } = this.fold.task;
    return { status, artifacts, metadata };
  }

  /** Nothing in the first turn, as under the SDK's own server. */
  async taskSoFar(): Promise<Task | undefined> {
    return this.task.turn > 1 ? { ...this.fold.task, history: await this.task.history() } : undefined;
  }

  /** Gives the turn's ending, if this event is one. */
  show({ message, task, statusUpdate, artifactUpdate }: StreamResponse): TurnEnding | undefined {
    if (this.over) return undefined;
    if (artifactUpdate) this.showArtifact(artifactUpdate);
    const ending = message
      ? this.task.reply(new Parts(message.parts))
      : task
        ? this.showTask(task)
        : statusUpdate && this.showStatus(statusUpdate.status, statusUpdate.metadata);
    this.over = ending !== undefined;
    return ending;
  }

  /** A later turn must begin by publishing the task again, which is no news. */
  private showTask({ status, artifacts = [], metadata }: Task): TurnEnding | undefined {
    const { status: before, artifacts: known = [] } = this.fold.task;
    for (const artifact of artifacts) {
      if (!known.some(({ artifactId }) => artifactId === artifact.artifactId)) this.showArtifact({ artifact });
    }
    const isRepeat = status.state === before.state && status.message?.messageId === before.message?.messageId;
    return this.showStatus(isRepeat ? { state: TaskState.Working } : status, metadata);
  }

  private showStatus(status: TaskStatus, metadata: Metadata | undefined): TurnEnding | undefined {
    if (metadata && Object.keys(metadata).length > 0) this.task.annotate(metadata);
    this.fold.apply({ status, metadata });
    const parts = status.message?.parts;
    if (!isActive(status.state)) return new TurnEnding(status.state, parts);
    if (parts?.length) void this.task.progress(new Parts(parts));
    return undefined;
  }

  private showArtifact({ artifact, append, lastChunk }: ArtifactChange): void {
    this.fold.apply({ artifact, append, lastChunk });
    const known = this.shown.get(artifact.artifactId);
    const { writer } = known ?? this.open(artifact);
    if (known && (known.ended || !append)) {
      const whole = this.fold.task.artifacts!.find(({ artifactId }) => artifactId === artifact.artifactId)!;
      void writer.replace(new Parts(structuredClone(whole.parts)));
      if (lastChunk) void writer.end();
    } else {
      void (lastChunk ? writer.end(new Parts(artifact.parts)) : writer.write(new Parts(artifact.parts)));
    }
    this.shown.set(artifact.artifactId, { writer, ended: lastChunk ?? false });
  }

  /** A skill's artifacts are told apart by name. */
  private open({ artifactId, name: given, description, metadata, extensions }: Artifact): Shown {
    const wanted = given || artifactId;
    const name = this.names.has(wanted) ? `${wanted} (${artifactId})` : wanted;
    this.names.add(name);
    return { writer: this.task.artifact({ name, description, metadata, extensions }), ended: false };
  }
}
