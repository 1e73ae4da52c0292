import type { IncomingMessage, RequestListener, Server, ServerResponse } from 'node:http';

export type Middleware = (request: IncomingMessage, response: ServerResponse, next: () => void) => void;

/** An Express app that the application made itself may have body parsers ahead of all that a module can add to it. */
export function runBeforeApp(server: Server, middleware: Middleware): void {
  const app = server.listeners('request') as RequestListener[];
  server
    .removeAllListeners('request')
    .on('request', (request: IncomingMessage, response: ServerResponse) =>
      middleware(request, response, () => app.forEach((handle) => handle.call(server, request, response))),
    );
}
