import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { routeUpgrades } from './upgrades.js';

describe('taking handshakes from a server', () => {
  const server = createServer((request, response) => setImmediate(() => response.end(request.url)));
  beforeAll(async () => {
    routeUpgrades(server, /^\/ws$/);
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  afterAll(() => void server.close());

  const replyTo = (bytes: string) => {
    const socket = connect((server.address() as AddressInfo).port, '127.0.0.1');
    socket.write(bytes);
    return text(socket);
  };
  const HANDSHAKE = 'GET /ws HTTP/1.1\r\nhost: a\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n';

  it('drops one that is pipelined behind an unanswered request, and goes on serving', async () => {
    expect(await replyTo(`GET / HTTP/1.1\r\nhost: a\r\n\r\n${HANDSHAKE}`)).toBe('');
    expect(await replyTo(HANDSHAKE)).toMatch(/\/ws$/);
  });

  const offering = (protocol: string) =>
    `POST /other HTTP/1.1\r\nhost: a\r\nconnection: upgrade, close\r\nupgrade: ${protocol}\r\n\r\n`;

  it('assumes that Node can be told to serve another upgrade as an ordinary request', async () => {
    expect(await replyTo(offering('h2c'))).toMatch(/^HTTP\/1.1 200.*\/other$/s);
  });

  it("assumes that Node announces upgrades through emit(), so that the app's listener gets only its own", async () => {
    const listener = (_request: unknown, socket: Socket) => socket.end('own');
    server.on('upgrade', listener);
    try {
      expect(await replyTo(offering('websocket'))).toBe('own');
      expect(await replyTo(HANDSHAKE)).toMatch(/\/ws$/);
    } finally {
      server.off('upgrade', listener);
    }
  });

  it('leaves CONNECT to the host', async () => {
    server.once('connect', (_request, socket) => socket.end('own'));
    expect(await replyTo('CONNECT a:1 HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n')).toBe('own');
  });
});
