import { StreamResponse as SdkStreamResponse, type AgentCard as SdkCard } from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory, type Client } from '@a2a-js/sdk/client';
import {
  ERROR_CODES,
  readEvent,
  type A2aErrorReason,
  type AgentCard,
  type AgentInterface,
  type FieldViolation,
} from '@a2a/protocol';
import { A2aClientError } from '../client.error.js';
import type { AgentHttp } from '../http/agent-http.js';
import { eventsIn, type NumberedEvent } from './event-stream.js';

interface SdkFailure {
  message: string;
  reason?: string;
  envelopeCode?: number;
  data?: unknown;
  cause?: SdkFailure;
}

const REASONS = Object.keys(ERROR_CODES) as A2aErrorReason[];
const MAX_MESSAGE_LENGTH = 1000;

/**
 * One request through the SDK's client. It supplies that client's `fetch`, and so sees what the SDK does not report:
 * the HTTP status, a broken connection and keep-alives. It reads streams itself, since the SDK drops their ids.
 */
export class Exchange {
  onActivity?: () => void;
  private response?: Response;
  private failure?: unknown;
  private stream?: ReadableStream<Uint8Array>;

  constructor(
    private readonly http: AgentHttp,
    readonly card: AgentCard,
    private readonly endpoint: AgentInterface,
  ) {}

  client(): Promise<Client> {
    const options = { fetchImpl: this.fetch, legacyCompat: { enabled: true } };
    const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
    const card = { capabilities: this.card.capabilities, supportedInterfaces: [this.endpoint] };
    return new ClientFactory({ transports }).createFromAgentCard(card as SdkCard);
  }

  /** The events of a call that the SDK has made. */
  async *events(call: AsyncIterable<SdkStreamResponse>): AsyncGenerator<NumberedEvent, void> {
    for await (const event of call) yield { event: readEvent(SdkStreamResponse.toJSON(event)) };
    if (this.stream) yield* eventsIn(this.stream);
  }

  /** The typed error for whatever the SDK threw. A token provider's own error passes through. */
  explain(error: unknown): unknown {
    if (this.failure ?? error instanceof A2aClientError) return this.failure ?? error;
    const thrown = error as SdkFailure;
    const { reason: sdkReason, envelopeCode: code, data, message } = thrown.cause?.reason ? thrown.cause : thrown;
    const text = message.slice(0, MAX_MESSAGE_LENGTH);
    const refusal = this.response && this.http.refusal(this.response, text, error);
    if (refusal) return refusal;
    if (this.response?.ok && thrown.message === 'terminated') return this.http.networkError(error);
    const details = (Array.isArray(data) ? data : []) as ({
      reason?: string;
      fieldViolations?: FieldViolation[];
    } | null)[];
    const reason =
      REASONS.find((known) => details.some((detail) => detail?.reason === known)) ??
      REASONS.find((known) =>
        code === undefined ? known === sdkReason : ERROR_CODES[known].jsonRpc === code && code !== -32000,
      ) ??
      (code !== undefined || (this.response?.status ?? 0) >= 500 ? 'INTERNAL' : 'INVALID_AGENT_RESPONSE');
    const violations = details.find((detail) => detail?.fieldViolations)?.fieldViolations;
    return this.http.error(reason, text, { httpStatus: this.response?.status, code, violations, cause: error });
  }

  private readonly fetch = async (url: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    try {
      const response = (this.response = await this.http.authenticated(url as string, init, this.apiKeyHeader()));
      const location = response.status >= 300 && response.headers.get('location');
      if (location) {
        await response.body?.cancel();
        const message = `The endpoint redirects to ${location}. Set "endpoint" to that URL if it is the agent's`;
        throw this.http.error('INVALID_AGENT_RESPONSE', message, { httpStatus: response.status });
      }
      const streams = response.headers.get('content-type')?.startsWith('text/event-stream');
      return streams && response.ok && response.body ? new Response(this.takeOver(response.body), response) : response;
    } catch (error) {
      throw (this.failure = error);
    }
  };

  private apiKeyHeader(): string | undefined {
    const schemes = Object.values(this.card.securitySchemes ?? {}).map((scheme) => scheme.apiKeySecurityScheme);
    return schemes.find((scheme) => scheme?.location === 'header')?.name;
  }

  /** Returns what is left for the SDK to read. Only it knows the form that events have in REST under 0.3. */
  private takeOver(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> | string {
    const transform = (chunk: Uint8Array, next: TransformStreamDefaultController<Uint8Array>): void => {
      this.onActivity?.();
      next.enqueue(chunk);
    };
    const watched = body.pipeThrough(new TransformStream({ transform }));
    const { protocolVersion, protocolBinding } = this.endpoint;
    if (protocolVersion === '0.3' && protocolBinding.toUpperCase() !== 'JSONRPC') return watched;
    this.stream = watched;
    return '';
  }
}
