import { ServerResponse, type IncomingMessage, type Server } from 'node:http';
import type { Socket } from 'node:net';

type ParsedSocket = Socket & {
  parser?: { onIncoming: (request: IncomingMessage & { upgrade: boolean }, keepAlive: boolean) => unknown } | null;
};

const taken = new WeakSet<IncomingMessage>();

/** Whether the request's connection has been taken from the HTTP parser, and may become a WebSocket. */
export function isUpgrade(request: IncomingMessage): boolean {
  return taken.has(request);
}

/**
 * Sends the WebSocket handshakes for some paths through the server as ordinary requests, so that they meet the app's
 * middleware and guards. The app's own gateways, which may close what they do not know, never see them. Every other
 * upgrade goes where it went before.
 */
export function routeUpgrades(server: Server, paths: RegExp): void {
  const isOwn = ({ method, url = '', headers }: IncomingMessage): boolean =>
    method === 'GET' && headers.upgrade?.toLowerCase() === 'websocket' && paths.test(url.split('?', 1)[0]);

  const emit = server.emit.bind(server) as (event: string, ...args: unknown[]) => boolean;
  server.emit = (event: string, ...args: unknown[]): boolean => {
    const [request, socket, head] = args as [IncomingMessage, Socket, Buffer];
    if (event !== 'upgrade' || !isOwn(request)) return emit(event, ...args);
    const response = responseTo(request, socket, head);
    return response !== undefined && emit('request', request, response);
  };

  // Node emits upgrades only if something listens. It then emits all of them, even a POST that merely offers h2c as
  // Java's client does, and Node 20 has no public way to hand one back.
  server.on('upgrade', () => {});
  const keepOthersOrdinary = ({ parser }: ParsedSocket): void => {
    if (!parser) return;
    const { onIncoming } = parser;
    parser.onIncoming = (request, keepAlive) => {
      const offersUpgrade = request.upgrade && request.method !== 'CONNECT';
      if (offersUpgrade && server.listenerCount('upgrade') === 1) request.upgrade = isOwn(request);
      return onIncoming(request, keepAlive);
    };
  };
  server.on('connection', keepOthersOrdinary).on('secureConnection', keepOthersOrdinary);
}

/** For a refusal. A handshake that succeeds is written to the socket itself. */
function responseTo(request: IncomingMessage, socket: Socket, head: Buffer): ServerResponse | undefined {
  taken.add(request);
  if (head.length > 0) socket.unshift(head);
  socket.on('error', () => socket.destroy());
  const response = new ServerResponse(request);
  response.shouldKeepAlive = false;
  try {
    response.assignSocket(socket);
  } catch {
    // The handshake was pipelined behind a request that has yet to be answered.
    socket.destroy();
    return undefined;
  }
  return response.on('finish', () => socket.destroySoon());
}
