import { expect, it } from 'vitest';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { Channel } from './channel.js';

const PING = Buffer.concat([Buffer.from([0x89, 0x80 + 125]), Buffer.alloc(4 + 125)]);

it('stops reading from a peer that pings and does not read', async () => {
  const connection = new Duplex({ read() {}, write() {}, highWaterMark: 1024 }) as Socket;
  const headers = { upgrade: 'websocket', 'sec-websocket-version': '13', 'sec-websocket-key': `${'A'.repeat(22)}==` };
  const handshake = { method: 'GET', headers } as IncomingMessage;
  const channel = await new Promise<Channel>((resolve) =>
    new WebSocketServer({ noServer: true }).handleUpgrade(handshake, connection, Buffer.alloc(0), (socket) =>
      resolve(new Channel(socket, connection, { stallMs: 60_000, owner: 'alice', memory: {} as never })),
    ),
  );
  for (let i = 0; i < 100; i++) {
    connection.push(PING);
    await setImmediate();
  }
  const buffered = connection.writableLength;
  connection.destroy();
  await channel.closed;
  expect(buffered).toBeGreaterThan(1000);
  expect(buffered).toBeLessThan(2000);
});
