import {
  A2aError,
  DIALECTS,
  Fields,
  isActive,
  type ListTasksRequest,
  type ListTasksResponse,
  type Metadata,
  type Operation,
  type RequestLimits,
  type Requests,
  type SendMessageRequest,
  type StreamResponse,
  type Task,
} from '@a2a/protocol';
import { randomUUID } from 'node:crypto';
import type { Call } from '../engine/call.js';
import type { Conversations } from '../engine/conversations.js';
import type { TaskService } from '../engine/intake/task.service.js';
import { asJson, partsOf, type Content } from '../skills/content.js';
import { sentValueOf, type SerializerOptions } from '../skills/values/sent-value.js';
import { derivedKey } from '../storage/keys.js';

interface MessageOptions {
  /** Sending the same content under the same id again gives the same task. @default a random id */
  messageId?: string;
  /** Sent with the message. @default none */
  metadata?: Metadata;
  /** Whether to resolve only when the turn has ended. @default true */
  wait?: boolean;
}

export interface AnswerOptions extends MessageOptions {
  /**
   * The turn that asked: `task.turn` in the skill, and `metadata.turn` on its question. With it, an answer that is sent
   * twice counts once, and a late one cannot answer a later question.
   *
   * @default whichever turn is waiting
   */
  turn?: number;
}

export interface SendOptions extends MessageOptions {
  /** The skill that takes the message. @default the router's choice, or else the default skill */
  skillId?: string;
  /** The conversation that the task belongs to. @default a new one */
  contextId?: string;
}

export interface FollowOptions {
  /** Whether to go on past questions, until the task ends. @default true */
  untilEnd?: boolean;
  /** Stops following. The task goes on. @default none */
  signal?: AbortSignal;
}

/** `@Exclude()` and its kin are about output. */
const AS_INPUT: SerializerOptions = { ignoreDecorators: true };

/** @internal */
export interface ClientBackend {
  tasks: TaskService;
  conversations: Conversations;
  limits: RequestLimits;
  /** For what the task's history shows of a message. */
  serializerOptions(): SerializerOptions;
  ready(): Promise<void>;
}

/** One agent's tasks, as one caller sees them. It keeps every rule that a remote caller meets, and throws A2aError. */
export class TaskClient {
  /** @internal */
  constructor(
    private readonly backend: ClientBackend,
    private readonly call: Call,
  ) {}

  send(content: Content, { skillId, contextId, ...options }: SendOptions = {}): Promise<Task> {
    const metadata = skillId === undefined ? options.metadata : Object.assign({}, options.metadata, { skillId });
    return this.sendMessage(content, { contextId }, Object.assign(options, { metadata }));
  }

  async answer(taskId: string, content: Content, options: AnswerOptions = {}): Promise<Task> {
    const { turn } = options;
    if (turn === undefined) return this.sendMessage(content, { taskId }, options);
    if (!Number.isInteger(turn) || turn < 1) throw A2aError.invalidField('turn', 'must be a whole number from 1');
    const messageId = options.messageId ?? derivedKey('answer', taskId, `${turn}`);
    return this.sendMessage(content, { taskId }, { ...options, messageId });
  }

  async get(id: string, options: { historyLength?: number } = {}): Promise<Task> {
    return this.backend.tasks.get(this.call, await this.checked('get', { id, ...options }));
  }

  async list(request: ListTasksRequest = {}): Promise<ListTasksResponse> {
    return this.backend.conversations.list(this.call, await this.checked('list', request));
  }

  async cancel(id: string): Promise<Task> {
    return this.backend.tasks.cancel(this.call, await this.checked('cancel', { id }));
  }

  /** The task as it is now, and then each of its events. It throws if it is cut short. */
  async *follow(id: string, { untilEnd = true, signal }: FollowOptions = {}): AsyncGenerator<StreamResponse> {
    const request = await this.checked('subscribe', { id });
    const stream = await this.backend.tasks.subscribe(this.call, request, { untilEnd: true });
    const close = (): void => stream.close();
    signal?.addEventListener('abort', close);
    try {
      signal?.throwIfAborted();
      for await (const batch of stream) {
        for (const { event, final } of batch) {
          // Other followers are given the same objects.
          yield asJson(event);
          const status = (event.task ?? event.statusUpdate)?.status;
          if (final || (!untilEnd && status && !isActive(status.state))) return;
        }
      }
      signal?.throwIfAborted();
      // This throws if the task was deleted.
      await this.get(id, { historyLength: 0 });
      throw A2aError.unavailable('The agent is shutting down, and the task has not ended');
    } finally {
      close();
      signal?.removeEventListener('abort', close);
    }
  }

  private async sendMessage(content: Content, address: object, options: AnswerOptions): Promise<Task> {
    const { messageId = randomUUID(), metadata, wait = true, turn } = options;
    const shown = this.backend.serializerOptions();
    const message = asJson({
      messageId,
      role: 'ROLE_USER',
      parts: partsOf(content, shown),
      metadata: sentValueOf(metadata, 'The metadata', shown),
      ...address,
    });
    const inputParts = typeof content === 'object' ? partsOf(content, AS_INPUT) : undefined;
    const request: SendMessageRequest = await this.checked('send', {
      message,
      configuration: { returnImmediately: !wait },
    });
    return asJson(await this.backend.tasks.sendForTask({ turn, inputParts, ...this.call }, request));
  }

  private async checked<O extends Operation>(operation: O, params: object): Promise<Requests[O]> {
    await this.backend.ready();
    return DIALECTS['1.0'].read[operation]!(Fields.of(params, this.backend.limits));
  }
}
