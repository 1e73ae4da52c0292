import type { IncomingHttpHeaders, IncomingMessage, Server } from 'node:http';

const HIDDEN_HEADER = Symbol('A2A hidden body');

type Hidden = IncomingMessage & { [HIDDEN_HEADER]?: IncomingHttpHeaders };

/**
 * An Express app that the host has made may have body parsers ahead of all that a module can add. They pass over a
 * request that announces no body, so the requests that `isOwn` picks announce none until `revealBody`.
 */
export function hideBodies(server: Server, isOwn: (request: IncomingMessage) => boolean): void {
  server.prependListener('request', (request: Hidden) => {
    if (!isOwn(request)) return;
    const { headers } = request;
    // Node refuses a request that has both.
    const name = headers['transfer-encoding'] === undefined ? 'content-length' : 'transfer-encoding';
    if (headers[name] === undefined) return;
    request[HIDDEN_HEADER] = { [name]: headers[name] };
    headers[name] = undefined;
  });
}

export function revealBody(request: Hidden): void {
  const hidden = request[HIDDEN_HEADER];
  if (!hidden) return;
  Object.assign(request.headers, hidden);
  request[HIDDEN_HEADER] = undefined;
}
