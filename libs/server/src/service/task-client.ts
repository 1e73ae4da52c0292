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
import { ownerOf } from '../auth/caller.js';
import type { Call } from '../engine/call.js';
import type { Conversations } from '../engine/conversations.js';
import type { TaskService } from '../engine/intake/task.service.js';
import { asJson, partsOf, type Content } from '../skills/content.js';
import { sentValueOf, type SerializerOptions } from '../skills/values/sent-value.js';
import { derivedKey } from '../storage/keys.js';
import { costOfJson } from '../storage/memory/costs.js';
import type { MemoryBudget } from '../storage/memory/memory-budget.js';
import type { MessageMemory } from './message-memory.js';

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
  budget: MemoryBudget;
  messages: MessageMemory;
  limits: RequestLimits & { turnMs: number };
  /** For what the task's history shows of a message. */
  serializerOptions(): SerializerOptions;
  ready(): Promise<void>;
}

/** One agent's tasks, as one caller sees them. It keeps every rule that a remote caller meets, and throws A2aError. */
export class TaskClient {
  /** @internal */
  constructor(
    private readonly backend: ClientBackend,
    private readonly who: Pick<Call, 'agent' | 'caller'>,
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
    const request = await this.checked('get', { id, ...options });
    return this.calling((call) => this.backend.tasks.get(call, request));
  }

  async list(request: ListTasksRequest = {}): Promise<ListTasksResponse> {
    const checked = await this.checked('list', request);
    return this.calling((call) => this.backend.conversations.list(call, checked));
  }

  async cancel(id: string): Promise<Task> {
    const request = await this.checked('cancel', { id });
    return this.calling((call) => this.backend.tasks.cancel(call, request));
  }

  /** The task as it is now, and then each of its events. It throws if it is cut short. */
  async *follow(id: string, { untilEnd = true, signal }: FollowOptions = {}): AsyncGenerator<StreamResponse> {
    const request = await this.checked('subscribe', { id });
    const stream = await this.calling((call) => this.backend.tasks.subscribe(call, request, { untilEnd: true }));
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
    const message = {
      messageId,
      role: 'ROLE_USER',
      parts: partsOf(content, shown),
      metadata: sentValueOf(metadata, 'The metadata', shown),
      ...address,
    };
    const { agent, caller } = this.who;
    const skill = JSON.stringify([agent.id, metadata?.skillId]);
    const cost = costOfJson(JSON.stringify(message));
    return this.backend.messages.spend(ownerOf(caller), skill, cost, async (requestMemory) => {
      const inputParts = typeof content === 'object' ? partsOf(content, AS_INPUT) : undefined;
      const request: SendMessageRequest = await this.checked('send', {
        message: asJson(message),
        configuration: { returnImmediately: !wait },
      });
      const more = { turn, inputParts, requestMemory };
      return this.calling(async (call) =>
        asJson(await this.backend.tasks.sendForTask(Object.assign(call, more), request)),
      );
    });
  }

  /** It waits for room for as long as the plain tasks that have it may run. What it returns is the app's own memory. */
  private calling<T>(work: (call: Call) => Promise<T>): Promise<T> {
    const { agent, caller } = this.who;
    return this.backend.budget.lend(
      ownerOf(caller),
      { patienceMs: this.backend.limits.turnMs, isAwaited: true },
      (memory) => work({ agent, caller, version: '1.0', memory, waitsForRoom: true }),
    );
  }

  private async checked<O extends Operation>(operation: O, params: object): Promise<Requests[O]> {
    await this.backend.ready();
    return DIALECTS['1.0'].read[operation]!(Fields.of(params, this.backend.limits));
  }
}
