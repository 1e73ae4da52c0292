import { ServerResponse, type IncomingMessage, type Server } from 'node:http';
import type { Socket } from 'node:net';

type UpgradeChoice = (request: IncomingMessage) => boolean;

/** Since Node 22.21 and 24.9. */
type ChoosingServer = Server & { shouldUpgradeCallback?: UpgradeChoice };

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

  // Node emits upgrades only if something listens, and then all of them, even a POST that merely offers h2c as Java's
  // client does. This listener alone must not change what becomes of those.
  server.on('upgrade', () => {});
  const hasAppListener = (): boolean => server.listenerCount('upgrade') > 1;
  filterUpgrades(server, (request) => isOwn(request) || hasAppListener());
}

/** Has the requests that `mayUpgrade` refuses served as ordinary ones. */
function filterUpgrades(server: ChoosingServer, mayUpgrade: UpgradeChoice): void {
  const { shouldUpgradeCallback } = server;
  if (shouldUpgradeCallback) {
    server.shouldUpgradeCallback = (request) => mayUpgrade(request) && shouldUpgradeCallback.call(server, request);
    return;
  }
  // Older releases of Node, whose parsers no longer change, have no public way to hand an upgrade back.
  const wrapParser = ({ parser }: ParsedSocket): void => {
    if (!parser) return;
    const { onIncoming } = parser;
    parser.onIncoming = (request, keepAlive) => {
      if (request.upgrade && request.method !== 'CONNECT') request.upgrade = mayUpgrade(request);
      return onIncoming(request, keepAlive);
    };
  };
  server.on('connection', wrapParser).on('secureConnection', wrapParser);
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
