import type { StreamResponse as SdkStreamResponse } from '@a2a-js/sdk';
import type { Client, RequestOptions } from '@a2a-js/sdk/client';
import type { AgentCard } from '@a2a/protocol';
import { context, propagation } from '@opentelemetry/api';
import { CardCache } from '../cards/card.cache.js';
import { chooseInterface } from '../cards/choose-interface.js';
import { A2aClientError } from '../client.error.js';
import type { A2aClientOptions, CallOptions } from '../client.options.js';
import { AgentHttp } from '../http/agent-http.js';
import { abortable, backOff, Deadline } from '../http/deadline.js';
import type { NumberedEvent } from './event-stream.js';
import { Exchange } from './exchange.js';

/** One operation on the SDK's client. */
export interface SdkCall<T> {
  run(client: Client, options: RequestOptions, card: AgentCard): T;
  /** Running it twice does no harm. */
  repeatable: boolean;
}

const DEFAULT_TIMEOUT_MS = 300_000;
const DEFAULT_IDLE_TIMEOUT_MS = 60_000;
const DEFAULT_RETRIES = 3;
const MAX_RETRY_AFTER_MS = 30_000;

/** Runs calls against one agent, within their time limits, and tries again where that is safe. */
export class Connection {
  readonly http: AgentHttp;
  readonly cards: CardCache;

  constructor(readonly options: A2aClientOptions) {
    this.http = new AgentHttp(options);
    this.cards = new CardCache(options);
  }

  get idleTimeoutMs(): number {
    return this.options.idleTimeoutMs ?? DEFAULT_IDLE_TIMEOUT_MS;
  }

  deadline(signal: AbortSignal | undefined, ms: number | undefined): Deadline {
    return new Deadline(signal, (limit) => this.http.error('TIMEOUT', `No answer within ${limit} ms`)).set(ms);
  }

  async request<T>(call: SdkCall<Promise<T>>, options: CallOptions): Promise<T> {
    const deadline = this.deadline(options.signal, options.timeoutMs ?? this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    try {
      return await this.retrying(call, deadline.signal, options, (result) => result);
    } finally {
      deadline.release();
    }
  }

  /** The events of one response. Only its opening is retried. */
  async *events(call: SdkCall<AsyncGenerator<SdkStreamResponse>>, options: CallOptions): AsyncGenerator<NumberedEvent> {
    const deadline = this.deadline(options.signal, options.timeoutMs ?? this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    try {
      const { source, exchange, first } = await this.retrying(
        call,
        deadline.signal,
        options,
        async (started, exchange) => {
          const source = exchange.events(started);
          const first = await source.next();
          if (first.done) throw this.http.error('CONNECTION_LOST', 'The stream ended before its first event');
          return { source, exchange, first: first as IteratorResult<NumberedEvent> };
        },
      );
      try {
        for (let next = first; !next.done; next = await source.next()) {
          // The time that the consumer takes over an event is not the agent's silence.
          exchange.onActivity = undefined;
          deadline.set();
          yield next.value;
          exchange.onActivity = () => deadline.set(this.idleTimeoutMs);
          deadline.set(this.idleTimeoutMs);
        }
      } catch (error) {
        deadline.signal.throwIfAborted();
        throw exchange.explain(error);
      } finally {
        exchange.onActivity = undefined;
        await source.return(undefined);
      }
    } finally {
      deadline.release();
    }
  }

  private async retrying<T, R>(
    call: SdkCall<T>,
    signal: AbortSignal,
    { headers }: CallOptions,
    settle: (started: T, exchange: Exchange) => Promise<R>,
  ): Promise<R> {
    const serviceParameters = { ...headers };
    propagation.inject(context.active(), serviceParameters);
    for (let attempt = 0; ; attempt++) {
      let exchange: Exchange | undefined;
      try {
        const card = await abortable(this.cards.get(), signal);
        exchange = new Exchange(this.http, card, chooseInterface(card, this.options, this.http));
        const started = call.run(await exchange.client(), { signal, serviceParameters }, card);
        return await abortable(settle(started, exchange), signal);
      } catch (thrown) {
        signal.throwIfAborted();
        const error = exchange ? exchange.explain(thrown) : thrown;
        if (!(error instanceof A2aClientError)) throw error;
        // The agent may have moved, or changed what it speaks.
        if (
          error.reason === 'UNREACHABLE' ||
          error.reason === 'VERSION_NOT_SUPPORTED' ||
          error.details.httpStatus === 404
        )
          this.cards.expire();
        const { retryAfterMs = 0 } = error.details;
        const worthIt = error.transient && retryAfterMs <= MAX_RETRY_AFTER_MS;
        const safe = call.repeatable || !exchange || error.unsent;
        if (!worthIt || !safe || attempt >= (this.options.retries ?? DEFAULT_RETRIES)) throw error;
        await backOff(attempt, signal, retryAfterMs);
      }
    }
  }
}
