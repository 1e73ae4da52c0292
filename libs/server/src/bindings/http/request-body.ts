import { A2aError, ERROR_CODES } from '@a2a/protocol';
import type { IncomingMessage } from 'node:http';
import type { Hold } from '../../concurrency/hold.js';
import { AgentElsewhere } from '../agent-elsewhere.js';
import { RateLimited } from '../caller-error.js';
import { CAPTURED_BODY, type ClaimedBody } from '../platform/claimed-body.js';

/** A body that could not be read is reported by the binding, in its own form and after authentication. */
export interface RequestBody {
  json?: unknown;
  error?: A2aError;
  /** The memory that the request takes, and for a large one the hold that has it. */
  cost?: number;
  hold?: Hold;
  /** Set if it was left unread for want of credentials, which the app's middleware may yet supply. */
  readFor?: (owner: string) => Promise<ClaimedBody>;
}

/** About the request itself. The specification's 400 for this reason is about the parts of a message. */
export class UnsupportedBodyType extends A2aError {
  constructor() {
    super('CONTENT_TYPE_NOT_SUPPORTED', 'The request must have the Content-Type application/json');
  }
}

export function httpStatusOf(error: A2aError): number {
  if (error instanceof AgentElsewhere) return 307;
  if (error instanceof RateLimited) return 429;
  return error instanceof UnsupportedBodyType ? 415 : ERROR_CODES[error.reason].http;
}

export type Captured = IncomingMessage & ClaimedBody & { [CAPTURED_BODY]?: RequestBody };

export function capturedBody(request: Captured): RequestBody {
  return request[CAPTURED_BODY] ?? {};
}
