import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Server } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Listens on a port that the system picks, and returns it. */
export async function listenOnLoopback(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, LOOPBACK), 'listening');
  return (server.address() as AddressInfo).port;
}

/**
 * A port that stays free however long its server takes to start. It is below those that the system hands out, and this
 * process keeps the UDP port of the same number, so that no other test takes it.
 */
export async function freePort(): Promise<number> {
  for (;;) {
    const [port, claim, server] = [randomInt(20_000, 32_000), createSocket('udp4').unref(), createServer()];
    try {
      await once(claim.bind(port, LOOPBACK), 'listening');
      await listenOnLoopback(server, port);
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      claim.close();
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
}
