import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { listenOnLoopback, LOOPBACK } from './loopback.js';

/** Stands between a test's clients and a server that the test was given, and fails as a network does. */
export class TcpProxy {
  /** The server's URL, through the proxy. */
  url = '';
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => this.accept(client));
  private isStalled = false;

  private constructor(private readonly target: URL) {}

  static async before(url: string): Promise<TcpProxy> {
    const proxy = new TcpProxy(new URL(url));
    const port = await listenOnLoopback(proxy.server);
    proxy.url = Object.assign(new URL(url), { hostname: LOOPBACK, port }).href;
    return proxy;
  }

  /** Drops every open connection. New ones work. */
  cut(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  /** Holds all bytes back, and tells neither side. */
  stall(): void {
    this.isStalled = true;
    for (const socket of this.sockets) socket.pause();
  }

  /** Lets new connections work, while the stalled ones stay stalled. */
  admitNew(): void {
    this.isStalled = false;
  }

  /** Delivers what was held back, however late. */
  resume(): void {
    this.admitNew();
    for (const socket of this.sockets) socket.resume();
  }

  async close(): Promise<void> {
    this.cut();
    if (this.server.listening) await once(this.server.close(), 'close');
  }

  private accept(client: Socket): void {
    const { hostname: host, port, protocol } = this.target;
    const server = connect({ host, port: Number(port || (protocol === 'redis:' ? 6379 : 5432)), noDelay: true });
    this.forward(client, server);
    this.forward(server, client);
  }

  private forward(from: Socket, to: Socket): void {
    this.sockets.add(from);
    from.on('data', (bytes) => to.write(bytes));
    from.on('end', () => from.isPaused() || to.end());
    from.on('error', () => to.destroy());
    from.on('close', () => this.sockets.delete(from));
    from.on('resume', () => from.readableEnded && to.end());
    if (this.isStalled) from.pause();
  }
}
