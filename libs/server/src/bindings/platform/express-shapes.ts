import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { CAPTURED_BODY } from './claimed-body.js';

/** What Node, Express and this module go on to set on each request and response. */
const REQUEST_FIELDS = ['res', 'next', 'baseUrl', 'originalUrl', '_parsedUrl', 'params', 'route', '_eventsCount'];
const BODY_FIELDS = ['body', 'rawBody', CAPTURED_BODY];
const RESPONSE_FIELDS = ['locals', 'statusCode', 'statusMessage'];

/**
 * Express swaps the prototype of each request and response. After that, V8 gives them a new hidden class for every
 * field that is added, and each access misses its cache. Adding the fields first, with the values that they would be
 * read as anyway, halves what Express costs. Only the requests that `isOwn` picks are touched. If Express renames
 * a field, that speed is all that is lost.
 */
export function keepShapesStable(server: Server, isOwn: (request: IncomingMessage) => boolean): void {
  let routerFields: symbol[] | undefined;
  server.prependListener('request', (request: IncomingMessage, response: ServerResponse) => {
    if (!isOwn(request)) return;
    if (routerFields) declareFields(request, routerFields);
    else response.once('finish', () => (routerFields = routerFieldsOf(request)));
    declareFields(request, REQUEST_FIELDS);
    declareFields(request, BODY_FIELDS);
    declareFields(response, RESPONSE_FIELDS);
  });
}

function declareFields(target: object, names: PropertyKey[]): void {
  const fields = target as Record<PropertyKey, unknown>;
  for (const name of names) {
    const inherited = fields[name];
    fields[name] = inherited;
  }
}

/** The router keeps its symbols to itself, so they are learnt from the first request. */
function routerFieldsOf(request: IncomingMessage): symbol[] {
  return Object.getOwnPropertySymbols(request).filter(({ description }) => description?.startsWith('router.'));
}
