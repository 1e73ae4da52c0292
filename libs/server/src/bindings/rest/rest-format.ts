import { ERROR_CODES, errorDetailsOf, type A2aError } from '@a2a/protocol';
import type { HttpExchange } from '../http/http-exchange.js';
import { httpStatusOf } from '../http/request-body.js';

const A2A_JSON = 'application/a2a+json';

/** The specification's own type, unless the caller asks for or speaks plain JSON. */
export function replyTypeFor(exchange: HttpExchange): string {
  const accept = exchange.header('accept');
  const known = accept?.includes('json') ? accept : exchange.header('content-type');
  return known?.includes('application/json') && !known.includes(A2A_JSON) ? 'application/json' : A2A_JSON;
}

/** A google.rpc.Status, as section 11.6 of the specification has it. */
export function restErrorOf(error: A2aError): object {
  const { status } = ERROR_CODES[error.reason];
  return { error: { code: httpStatusOf(error), status, message: error.message, details: errorDetailsOf(error) } };
}
