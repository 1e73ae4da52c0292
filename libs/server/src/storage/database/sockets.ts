import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { ClientConfig } from 'pg';

/** The sockets of `pg` clients. A client that is ended waits for its server's goodbye, which a stalled one never says. */
export class Sockets {
  private readonly open = new Set<Duplex>();

  /** The same configuration, for clients whose sockets are kept here. */
  tracking<Config extends ClientConfig>(config: Config): Config {
    const stream = (): Duplex => {
      const socket = config.stream?.() ?? new Socket();
      this.open.add(socket.once('close', () => this.open.delete(socket)));
      return socket;
    };
    return { ...config, stream };
  }

  destroy(): void {
    for (const socket of this.open) socket.destroy();
  }
}
