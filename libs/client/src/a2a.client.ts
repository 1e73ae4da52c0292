import type {
  AgentCard,
  ListTasksRequest,
  ListTasksResponse,
  PushConfig,
  SendMessageResponse,
  StreamResponse,
  Task,
} from '@a2a/protocol';
import type { TaskContext } from 'nest-a2a';
import type { A2aClientOptions, CallOptions, MessageInput, SendOptions } from './client.options.js';
import { Delegation } from './delegation/delegation.js';
import type { DelegateOptions, RemoteAgent, RemoteReply } from './delegation/delegation.types.js';
import { abortable } from './http/deadline.js';
import { callOptionsOf, sendRequestOf } from './send-request.js';
import { ResumingStream } from './streams/resuming-stream.js';
import { Connection } from './transport/connection.js';
import { sdkCalls } from './transport/sdk-calls.js';

/** Calls one remote agent, in version 1.0 or 0.3. It makes no request until it is used, and needs no Nest application. */
export class A2aClient {
  private readonly connection: Connection;

  constructor(private readonly options: A2aClientOptions) {
    this.connection = new Connection(options);
  }

  get name(): string {
    return this.connection.http.name;
  }

  card({ refresh, signal }: { refresh?: boolean; signal?: AbortSignal } = {}): Promise<AgentCard> {
    if (refresh) this.connection.cards.expire();
    return abortable(this.connection.cards.get(), signal);
  }

  /** The card for authenticated callers, or the public one if the agent has no other. */
  async extendedCard(options: CallOptions = {}): Promise<AgentCard> {
    const card = await this.card(options);
    return card.capabilities.extendedAgentCard ? this.connection.request(sdkCalls.extendedCard(), options) : card;
  }

  /** Resolves when the task ends or asks. A task that failed is a result, not an error. */
  send(input: MessageInput, options: SendOptions = {}): Promise<SendMessageResponse> {
    const { listener, detectsRepeats = false } = this.options;
    const call = sdkCalls.send(sendRequestOf(input, options, listener), detectsRepeats);
    return this.connection.request(call, callOptionsOf(options));
  }

  /** Sends, and yields events until the task ends or asks. Resumes a broken stream, and polls an agent that has none. */
  stream(input: MessageInput, options: SendOptions = {}): AsyncGenerator<StreamResponse, void> {
    const { listener, detectsRepeats = false } = this.options;
    const call = sdkCalls.stream(sendRequestOf(input, options, listener), detectsRepeats);
    return new ResumingStream(this.connection, callOptionsOf(options)).events(call, options.taskId);
  }

  /** Yields the task as it is, and then its events until it ends or asks. */
  subscribe(taskId: string, options: CallOptions = {}): AsyncGenerator<StreamResponse, void> {
    return new ResumingStream(this.connection, options).events(taskId);
  }

  /**
   * From a skill: runs a remote task to its result or question, and relays its progress and artifacts. `name` is unique
   * within the local task. A later run of that task rejoins the remote one, or is given how it ended.
   */
  delegate<State extends object>(
    task: TaskContext<State>,
    name: string,
    input: MessageInput,
    options: DelegateOptions = {},
  ): Promise<RemoteReply> {
    const agent: RemoteAgent = {
      name: this.name,
      hasCredentials: this.connection.http.hasCredentials || new Headers(options.headers).has('Authorization'),
      stream: this.stream.bind(this),
      rejoin: (taskId, call) => new ResumingStream(this.connection, call, true).events(taskId),
      get: this.get.bind(this),
      cancel: this.cancel.bind(this),
    };
    return new Delegation(agent, task as TaskContext, name, options).send(input);
  }

  get(taskId: string, options: CallOptions & { historyLength?: number } = {}): Promise<Task> {
    return this.connection.request(sdkCalls.get({ id: taskId, historyLength: options.historyLength }), options);
  }

  /** Version 0.3 has no such operation. */
  list(filter: ListTasksRequest = {}, options: CallOptions = {}): Promise<ListTasksResponse> {
    return this.connection.request(sdkCalls.list(filter), options);
  }

  cancel(taskId: string, options: CallOptions = {}): Promise<Task> {
    return this.connection.request(sdkCalls.cancel(taskId), options);
  }

  createPushConfig(taskId: string, config: PushConfig, options: CallOptions = {}): Promise<PushConfig> {
    return this.connection.request(sdkCalls.createPushConfig({ ...config, taskId }), options);
  }

  getPushConfig(taskId: string, id: string, options: CallOptions = {}): Promise<PushConfig> {
    return this.connection.request(sdkCalls.getPushConfig({ taskId, id }), options);
  }

  listPushConfigs(taskId: string, options: CallOptions = {}): Promise<PushConfig[]> {
    return this.connection.request(sdkCalls.listPushConfigs(taskId), options);
  }

  deletePushConfig(taskId: string, id: string, options: CallOptions = {}): Promise<void> {
    return this.connection.request(sdkCalls.deletePushConfig({ taskId, id }), options);
  }
}
