import type { HttpExchange } from '../http/http-exchange.js';

const A2A_JSON = 'application/a2a+json';

/** The specification's own type, unless the caller asks for or speaks plain JSON. */
export function replyTypeFor(exchange: HttpExchange): string {
  const accept = exchange.header('accept');
  const known = accept?.includes('json') ? accept : exchange.header('content-type');
  return known?.includes('application/json') && !known.includes(A2A_JSON) ? 'application/json' : A2A_JSON;
}
