import type { ArtifactChange, Message, Metadata, StreamResponse, TaskStatus } from '@a2a/protocol';

/** A verified notification, in one shape whichever dialect carried it. */
export class TaskNotification {
  readonly taskId: string;
  readonly contextId: string;
  /** Absent when only an artifact changed. */
  readonly status?: TaskStatus;
  /** Each replaces the artifact with its id, or with `append` adds to it. A whole task brings all that it has. */
  readonly artifacts: ArtifactChange[];
  /** What the agent said: the status's message, or a message sent by itself. */
  readonly message?: Message;
  readonly metadata?: Metadata;

  constructor(
    /** The sender's name in the listener's options. */
    readonly agent: string,
    /** The same on every delivery of this notification. Absent when repeats cannot be recognised. */
    readonly id: string | undefined,
    /** The body in version 1.0 form, which `TaskFold` can apply. */
    readonly event: StreamResponse,
  ) {
    const { task, message, statusUpdate, artifactUpdate } = event;
    const subject = statusUpdate ?? artifactUpdate ?? message;
    this.taskId = task?.id ?? subject?.taskId ?? '';
    this.contextId = (task ?? subject)?.contextId ?? '';
    this.status = (task ?? statusUpdate)?.status;
    this.artifacts = artifactUpdate ? [artifactUpdate] : (task?.artifacts ?? []).map((artifact) => ({ artifact }));
    this.message = message ?? this.status?.message;
    this.metadata = (task ?? subject)?.metadata;
  }
}
