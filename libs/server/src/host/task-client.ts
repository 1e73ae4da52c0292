import {
  A2aError,
  DIALECTS,
  Fields,
  isActive,
  type Operation,
  type Requests,
  type ListTasksRequest,
  type ListTasksResponse,
  type Metadata,
  type RequestLimits,
  type SendMessageRequest,
  type StreamResponse,
  type Task,
} from '@a2a/protocol';
import { randomUUID } from 'node:crypto';
import { asJson, partsOf, type Content } from '../skills/content.js';
import type { Call } from '../tasks/call.js';
import type { Conversations } from '../tasks/conversations.js';
import type { TaskService } from '../tasks/task.service.js';

export interface AnswerOptions {
  /** Sending the same content under the same id again gives the same task. */
  messageId?: string;
  metadata?: Metadata;
  /** Whether to resolve only when the turn has ended. True unless set. */
  wait?: boolean;
}

export interface SendOptions extends AnswerOptions {
  skillId?: string;
  contextId?: string;
}

export interface FollowOptions {
  /** Whether to go on past questions, until the task ends. True unless set. */
  untilEnd?: boolean;
  signal?: AbortSignal;
}

/** @internal */
export interface Engine {
  tasks: TaskService;
  conversations: Conversations;
  limits: RequestLimits;
  ready(): Promise<void>;
}

/** One agent's tasks, as one caller sees them. It keeps every rule that a remote caller meets, and throws A2aError. */
export class TaskClient {
  /** @internal */
  constructor(
    private readonly engine: Engine,
    private readonly call: Call,
  ) {}

  send(content: Content, { skillId, contextId, ...options }: SendOptions = {}): Promise<Task> {
    const metadata = skillId === undefined ? options.metadata : Object.assign({}, options.metadata, { skillId });
    return this.sendMessage(content, { contextId }, Object.assign(options, { metadata }));
  }

  answer(taskId: string, content: Content, options: AnswerOptions = {}): Promise<Task> {
    return this.sendMessage(content, { taskId }, options);
  }

  async get(id: string, options: { historyLength?: number } = {}): Promise<Task> {
    return this.engine.tasks.get(this.call, await this.checked('get', { id, ...options }));
  }

  async list(request: ListTasksRequest = {}): Promise<ListTasksResponse> {
    return this.engine.conversations.list(this.call, await this.checked('list', request));
  }

  async cancel(id: string): Promise<Task> {
    return this.engine.tasks.cancel(this.call, await this.checked('cancel', { id }));
  }

  /** The task as it is now, and then each of its events. It throws if it is cut short. */
  async *follow(id: string, { untilEnd = true, signal }: FollowOptions = {}): AsyncGenerator<StreamResponse> {
    const request = await this.checked('subscribe', { id });
    const stream = await this.engine.tasks.subscribe(this.call, request, { untilEnd: true });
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
    const { messageId = randomUUID(), metadata, wait = true } = options;
    const message = asJson({ messageId, role: 'ROLE_USER', parts: partsOf(content), metadata, ...address });
    const request: SendMessageRequest = await this.checked('send', {
      message,
      configuration: { returnImmediately: !wait },
    });
    return asJson(await this.engine.tasks.sendForTask(this.call, request));
  }

  private async checked<O extends Operation>(operation: O, params: object): Promise<Requests[O]> {
    await this.engine.ready();
    return DIALECTS['1.0'].read[operation]!(Fields.of(params, this.engine.limits));
  }
}
