import { A2aError, ERROR_CODES, essenceOf, parseJson } from '@a2a/protocol';
import type { IncomingMessage } from 'node:http';
import readRawBody from 'raw-body';
import { AgentElsewhere } from '../agent-elsewhere.js';
import { RateLimited } from '../caller-error.js';
import { CAPTURED_BODY, type ClaimedBody } from '../platform/claimed-body.js';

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

type Captured = IncomingMessage & ClaimedBody & { [CAPTURED_BODY]?: RequestBody };

export async function captureBody(request: Captured, limit: number): Promise<ClaimedBody> {
  try {
    const rawBody = request.readableEnded
      ? bytesReadByApp(request, limit)
      : await readRawBody(request, { limit, length: request.headers['content-length'] });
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

/** On a server that is not Nest's, as with `http.createServer(expressApp)`, the app's parser comes first. */
function bytesReadByApp({ rawBody, body = '' }: ClaimedBody, limit: number): Buffer {
  const kept = rawBody ?? body;
  const bytes = Buffer.isBuffer(kept)
    ? kept
    : Buffer.from(typeof kept === 'string' ? kept : JSON.stringify(kept, unlessRounded));
  if (bytes.length > limit) throw tooLarge(limit);
  return bytes;
}

/** Once another parser has read a number this large, nothing can tell whether it is the one that was sent. */
function unlessRounded(key: string, value: unknown): unknown {
  if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  throw A2aError.invalidField(key.slice(0, 100), 'is a number too large to be read exactly. Send it as a string');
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
  return tooLarge(limit);
}

function tooLarge(limit: number): A2aError {
  return new A2aError('REQUEST_TOO_LARGE', `The request is larger than the limit of ${limit} bytes`);
}
