import type { AgentCard as SdkCard } from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory, type Client } from '@a2a-js/sdk/client';
import {
  ERROR_CODES,
  type A2aErrorReason,
  type AgentCard,
  type AgentInterface,
  type FieldViolation,
} from '@a2a/protocol';
import { createParser } from 'eventsource-parser';
import { A2aClientError } from '../client.error.js';
import type { AgentHttp } from '../http/agent-http.js';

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
 * the HTTP status, a broken connection, keep-alives and the ids of events.
 */
export class Exchange {
  /** One entry for each event that has arrived and has not been taken yet. */
  readonly eventIds: (string | undefined)[] = [];
  onActivity?: () => void;
  private response?: Response;
  private failure?: unknown;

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
      return streams && response.body ? new Response(response.body.pipeThrough(this.watcher()), response) : response;
    } catch (error) {
      throw (this.failure = error);
    }
  };

  private apiKeyHeader(): string | undefined {
    const schemes = Object.values(this.card.securitySchemes ?? {}).map((scheme) => scheme.apiKeySecurityScheme);
    return schemes.find((scheme) => scheme?.location === 'header')?.name;
  }

  private watcher(): TransformStream<Uint8Array, Uint8Array> {
    const decoder = new TextDecoder();
    const parser = createParser({ onEvent: ({ id, data }) => data && this.eventIds.push(id) });
    return new TransformStream({
      transform: (chunk, controller) => {
        this.onActivity?.();
        parser.feed(decoder.decode(chunk, { stream: true }));
        controller.enqueue(chunk);
      },
    });
  }
}
