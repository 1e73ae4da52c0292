import type { A2aErrorReason, FieldViolation } from '@a2a/protocol';

/** What the agent answered, or why there was no answer. */
export type A2aClientErrorReason = A2aErrorReason | 'UNREACHABLE' | 'CONNECTION_LOST' | 'TIMEOUT' | 'CARD_NOT_FOUND';

export interface A2aClientErrorDetails extends ErrorOptions {
  httpStatus?: number;
  /** The JSON-RPC error code. */
  code?: number;
  violations?: FieldViolation[];
  retryAfterMs?: number;
}

const TRANSIENT = new Set<A2aClientErrorReason>(['UNREACHABLE', 'CONNECTION_LOST', 'UNAVAILABLE', 'TIMEOUT']);

/** A call to a remote agent that did not succeed. */
export class A2aClientError extends Error {
  override readonly name: string = 'A2aClientError';

  constructor(
    readonly agent: string,
    readonly reason: A2aClientErrorReason,
    message: string,
    readonly details: A2aClientErrorDetails = {},
  ) {
    super(`${agent}: ${message}`, details);
  }

  /** The same call may succeed later. */
  get transient(): boolean {
    return TRANSIENT.has(this.reason);
  }

  /** The agent certainly did not act on the request. A 503 is no proof: proxies send it for a lost connection too. */
  get unsent(): boolean {
    return this.reason === 'UNREACHABLE' || this.details.httpStatus === 429;
  }
}
