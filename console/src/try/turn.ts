import { computed, signal } from '@preact/signals';
import { isActive, TaskFold, type Message, type StreamResponse, type Task } from '../protocol.js';
import type { Exchange } from './exchange.js';

/** A message that the user sent, and what the agent has made of it so far. */
export class Turn {
  readonly task = signal<Task | undefined>(undefined);
  /** A plain Message in place of a task. */
  readonly directReply = signal<Message | undefined>(undefined);
  readonly error = signal<Error | undefined>(undefined);
  readonly isStreaming = signal(false);
  readonly isActive = computed(() => this.task.value !== undefined && isActive(this.task.value.status.state));
  /** Whether more is on its way. A stream closes a moment after it has ended the turn. */
  readonly isBusy = computed(
    () => this.isStreaming.value && (this.isActive.value || !(this.task.value ?? this.directReply.value)),
  );
  /** The task's artifacts without those of its earlier turns. */
  readonly artifacts = computed(() =>
    (this.task.value?.artifacts ?? []).filter(({ artifactId }) => !this.earlierArtifacts.has(artifactId)),
  );
  lastEventId?: string;
  private readonly earlierArtifacts: Set<string>;
  private fold?: TaskFold;

  constructor(
    readonly message: Message,
    readonly skillName: string | undefined,
    answered: Task | undefined,
  ) {
    this.earlierArtifacts = new Set(answered?.artifacts?.map(({ artifactId }) => artifactId));
  }

  /** Calls back once the agent has taken the message. Never rejects. */
  async follow(exchange: Exchange<StreamResponse>, signal: AbortSignal, onAccepted?: () => void): Promise<void> {
    this.isStreaming.value = true;
    this.error.value = undefined;
    try {
      for await (const events of exchange.results(signal)) {
        if (events.length === 0) continue;
        this.apply(events);
        this.lastEventId = exchange.frames.value.findLast(({ id }) => id)?.id;
        onAccepted?.();
        onAccepted = undefined;
      }
      if (this.isActive.value) throw new Error('The stream ended before the task did.');
    } catch (error) {
      this.error.value = error as Error;
    }
    this.isStreaming.value = false;
  }

  apply(events: StreamResponse[]): void {
    for (const event of events) {
      if (event.message) this.directReply.value = event.message;
      if (event.task) this.fold = new TaskFold(event.task);
      else this.fold?.applyEvent(event);
    }
    this.task.value = this.fold?.task;
  }
}
