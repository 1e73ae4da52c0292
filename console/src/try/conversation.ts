import { computed, signal } from '@preact/signals';
import {
  isWaiting,
  type CardSkill,
  type Message,
  type Metadata,
  type Part,
  type StreamResponse,
  type Task,
} from '../protocol.js';
import { exchangeWithAgent } from './agent.js';
import type { Exchange } from './exchange.js';
import { Turn } from './turn.js';

export interface Draft {
  parts: Part[];
  /** The agent chooses unless this is set. */
  skill?: CardSkill;
  metadata?: Metadata;
}

/** The turns of one context, and the requests that they took. */
export class Conversation {
  readonly turns = signal<Turn[]>([]);
  readonly exchanges = signal<Exchange[]>([]);
  /** The last turn that the agent took. */
  readonly current = computed(() => this.turns.value.findLast((turn) => turn.task.value ?? turn.directReply.value));
  /** The task that the next message answers. */
  readonly waiting = computed(() => {
    const task = this.current.value?.task.value;
    return task && isWaiting(task.status.state) && task !== this.setAside.value ? task : undefined;
  });
  readonly isBusy = computed(() => this.turns.value.at(-1)?.isBusy.value ?? false);
  private readonly setAside = signal<Task | undefined>(undefined);
  private readonly leaving = new AbortController();

  send({ parts, skill, metadata }: Draft, onAccepted: () => void): void {
    const [current, answered] = [this.current.value, this.waiting.value];
    const message: Message = {
      messageId: randomId(),
      role: 'ROLE_USER',
      parts,
      contextId: (current?.task.value ?? current?.directReply.value)?.contextId,
      taskId: answered?.id,
      metadata: skill && !answered ? { skillId: skill.id, ...metadata } : metadata,
    };
    const turn = new Turn(message, answered ? undefined : skill?.name, answered);
    this.turns.value = [...this.turns.value, turn];
    void turn.follow(this.open('SendStreamingMessage', { message }), this.leaving.signal, onAccepted);
  }

  /** Leaves the question unanswered, so that the next message begins a task. */
  changeSubject(): void {
    this.setAside.value = this.current.value?.task.value;
  }

  /** Takes up a broken stream where it stopped. */
  resume(turn: Turn): void {
    const headers = turn.lastEventId ? { 'Last-Event-ID': turn.lastEventId } : undefined;
    const exchange = this.open<StreamResponse>('SubscribeToTask', { id: turn.task.value!.id }, headers);
    void turn.follow(exchange, this.leaving.signal);
  }

  async cancel(turn: Turn): Promise<void> {
    try {
      const task = await this.open<Task>('CancelTask', { id: turn.task.value!.id }).result();
      // An open stream brings the news itself, after the chunks that are still on their way.
      if (turn.isBusy.value) return;
      turn.error.value = undefined;
      turn.apply([{ task }]);
    } catch (error) {
      turn.error.value = error as Error;
    }
  }

  /** Closes the streams. The tasks go on. */
  leave(): void {
    this.leaving.abort();
  }

  private open<Result>(...request: Parameters<typeof exchangeWithAgent>): Exchange<Result> {
    const exchange = exchangeWithAgent<Result>(...request);
    this.exchanges.value = [...this.exchanges.value, exchange];
    return exchange;
  }
}

/** `crypto.randomUUID` is missing on plain HTTP. */
function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Outside any component, so that it goes on while the user looks at other views. */
export const conversation = signal(new Conversation());

export function startConversation(): void {
  conversation.value.leave();
  conversation.value = new Conversation();
}
