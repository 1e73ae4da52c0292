import { A2aError, ERROR_CODES, essenceOf, parseJson } from '@a2a/protocol';
import type { IncomingMessage } from 'node:http';
import readRawBody from 'raw-body';
import { AgentElsewhere } from '../agent-elsewhere.js';
import { RateLimited } from '../caller-error.js';
import type { ClaimedBody } from './body-claim.js';

/** A body that could not be read is reported by the binding, in its own form and after authentication. */
export interface RequestBody {
  json?: unknown;
  error?: A2aError;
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

/** On the request and not in a WeakMap, whose entries make each garbage collection slower. */
export const CAPTURED_BODY = Symbol('A2A body');

type Captured = IncomingMessage & { [CAPTURED_BODY]?: RequestBody };

export async function captureBody(request: Captured, limit: number): Promise<ClaimedBody> {
  try {
    const rawBody = await readRawBody(request, { limit, length: request.headers['content-length'] });
    const json = jsonOf(request, rawBody);
    request[CAPTURED_BODY] = { json };
    return { body: json, rawBody };
  } catch (error) {
    request[CAPTURED_BODY] = { error: refusalOf(error, limit) };
    return {};
  }
}

export function capturedBody(request: Captured): RequestBody {
  return request[CAPTURED_BODY] ?? {};
}

function jsonOf({ headers }: IncomingMessage, bytes: Buffer): unknown {
  const { 'content-type': type = '', 'content-encoding': encoding } = headers;
  // A web page can post other types to a local agent without asking first.
  if (!/^application\/([\w.-]+\+)?json$/.test(essenceOf(type))) throw new UnsupportedBodyType();
  if (encoding && encoding !== 'identity') throw new A2aError('INVALID_REQUEST', 'The request must not be compressed');
  return parseJson(bytes);
}

function refusalOf(error: unknown, limit: number): A2aError {
  if (error instanceof A2aError) return error;
  if ((error as { type?: string }).type !== 'entity.too.large') {
    return new A2aError('INVALID_REQUEST', 'The request body did not arrive whole');
  }
  return new A2aError('REQUEST_TOO_LARGE', `The request is larger than the limit of ${limit} bytes`);
}
