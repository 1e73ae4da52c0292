import { isActive, isTerminal, type StreamResponse, type Task } from '@a2a/protocol';
import { A2aClientError } from '../client.error.js';
import type { CallOptions } from '../client.options.js';
import { abortable, backOff } from '../http/deadline.js';
import type { Connection } from '../transport/connection.js';
import type { NumberedEvent } from '../transport/event-stream.js';
import { sdkCalls, type StreamingCall } from '../transport/sdk-calls.js';
import { TaskView } from './task-view.js';

const DEFAULT_RECONNECT_FOR_MS = 120_000;

/**
 * One turn of a remote task as a single run of events, over as many connections as that takes. An agent that numbers
 * its events replays the missed ones; for any other, they are worked out from the task as it now is.
 */
export class ResumingStream {
  private readonly view = new TaskView();
  private lastEventId?: string;
  private ended = false;
  private polling = false;
  private failingSince?: number;
  private quietAttempts = 0;

  constructor(
    private readonly connection: Connection,
    private readonly options: CallOptions,
    /** The task is known to exist, so an agent that is away at the start is waited for. */
    private readonly rejoining = false,
  ) {}

  /** `start` is a task's id, or the message that opens the stream, which may answer the task `answering`. */
  async *events(start: string | StreamingCall, answering?: string): AsyncGenerator<StreamResponse, void> {
    const deadline = this.connection.deadline(this.options.signal, this.options.timeoutMs);
    const options = { ...this.options, signal: deadline.signal };
    try {
      if (typeof start === 'string') this.view.id = start;
      else yield* this.open(this.connection.events(start, options), options.signal, answering);
      for (let first = true; !this.ended; first = false) {
        if (!first) await backOff(this.quietAttempts++, options.signal);
        yield* this.rejoin(this.view.id!, { ...options, timeoutMs: this.connection.idleTimeoutMs });
      }
    } finally {
      deadline.release();
    }
  }

  private async *open(
    source: AsyncIterable<NumberedEvent>,
    signal: AbortSignal,
    answering?: string,
  ): AsyncGenerator<StreamResponse> {
    try {
      for await (const { event, id } of source) {
        for (const told of this.tell(event, id)) yield told;
        // The task that opens the stream of an answer may still show the question.
        if (event.task && !isTerminal(event.task.status.state)) this.ended = false;
        if (this.ended) return;
      }
      this.ended = this.view.id === undefined || !this.active;
    } catch (error) {
      // The answer was taken, and the task that opens its stream is too large to read there.
      if (
        error instanceof A2aClientError &&
        error.reason === 'INVALID_AGENT_RESPONSE' &&
        error.details.httpStatus === 200
      )
        this.view.id ??= answering;
      if (this.view.id === undefined) throw error;
      this.survive(error, signal);
    }
  }

  private async *rejoin(
    taskId: string,
    options: CallOptions & { signal: AbortSignal },
  ): AsyncGenerator<StreamResponse> {
    const get = (): Promise<Task> => this.connection.request(sdkCalls.get({ id: taskId }), options);
    try {
      const { capabilities } = await abortable(this.connection.cards.get(), options.signal);
      this.polling ||= !capabilities.streaming;
      if (this.polling) return yield* this.tell({ task: await get() });
      const headers = { ...options.headers, ...(this.lastEventId && { 'Last-Event-ID': this.lastEventId }) };
      for await (const { event, id } of this.connection.events(sdkCalls.subscribe(taskId), { ...options, headers })) {
        // Without ids, nothing proves that no event fell between the task and the updates after it.
        const unproven = id === undefined && event.statusUpdate && !isActive(event.statusUpdate.status.state);
        if (unproven)
          yield* this.tell({
            task: { ...(await get()), status: this.view.task?.status ?? event.statusUpdate!.status },
          });
        yield* this.tell(event, id);
        if (this.ended) return;
      }
    } catch (error) {
      this.survive(error, options.signal);
    }
  }

  private get active(): boolean {
    return this.view.state === undefined || isActive(this.view.state);
  }

  private tell(event: StreamResponse, id?: string): StreamResponse[] {
    const events = this.view.tell(event);
    this.lastEventId = id;
    this.failingSince = undefined;
    if (events.length > 0) this.quietAttempts = 0;
    if (event.message) this.ended = this.view.id === undefined;
    else if (!event.artifactUpdate) this.ended = !this.active;
    return events;
  }

  /** Throws unless another attempt may get further. */
  private survive(error: unknown, signal: AbortSignal): void {
    signal.throwIfAborted();
    if (!(error instanceof A2aClientError)) throw error;
    if (error.transient) {
      // A caller who has been told nothing yet is better served by the error than by a wait.
      const patienceMs =
        this.rejoining || this.view.task ? (this.connection.options.reconnectForMs ?? DEFAULT_RECONNECT_FOR_MS) : 0;
      this.failingSince ??= Date.now();
      if (Date.now() - this.failingSince >= patienceMs) throw error;
      return;
    }
    // The agent ended an open stream because its token expired. The next one is sent with a fresh token.
    if (error.reason === 'UNAUTHENTICATED' && error.details.httpStatus === 200 && !this.polling) return;
    // A finished task refuses subscribers, and an event may be too large to read. Reading the task works for both.
    if (this.polling) throw error;
    this.polling = true;
  }
}
