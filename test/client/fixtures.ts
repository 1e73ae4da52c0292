import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import type { StreamResponse } from 'nest-a2a/client';
import { listenOnLoopback, LOOPBACK } from '../support/index.js';

/** The official SDK's servers: 1.0 at /v1 and /no-streams, and 0.3 at /v0.3. */
export const OFFICIAL_AGENTS = 'dist/test/client/official/main.js';
export const LISTENER = 'dist/apps/notification-listener/src/main.js';
export const ORCHESTRATOR = 'dist/apps/orchestrator/src/main.js';

export const counted = (length: number): string => Array.from({ length }, (_, index) => `${index} `).join('');

/** The text that a reader who prints each artifact event would show, so that a repeat shows as one. */
export const printed = (events: StreamResponse[]): string =>
  events
    .flatMap(({ task, artifactUpdate }) => task?.artifacts ?? artifactUpdate?.artifact ?? [])
    .flatMap(({ parts }) => parts.map(({ text }) => text))
    .join('');

export async function collect(
  stream: AsyncIterable<StreamResponse>,
  onEvent?: (event: StreamResponse, index: number) => unknown,
): Promise<StreamResponse[]> {
  const events: StreamResponse[] = [];
  for await (const event of stream) {
    events.push(event);
    await onEvent?.(event, events.length - 1);
  }
  return events;
}

/** Passes TCP through to a loopback port, until it is told to fail. */
export class FaultyLink {
  url = '';
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((socket) => {
    const upstream = connect(this.target, LOOPBACK);
    for (const [from, to] of [
      [socket, upstream],
      [upstream, socket],
    ]) {
      this.sockets.add(from);
      from
        .on('error', () => to.destroy())
        .on('close', () => this.sockets.delete(from))
        .pipe(to);
    }
  });

  private constructor(private readonly target: number) {}

  static async to(port: number): Promise<FaultyLink> {
    const link = new FaultyLink(port);
    link.url = `http://${LOOPBACK}:${await listenOnLoopback(link.server)}`;
    return link;
  }

  cut(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  /** Open connections stay open and carry nothing more. */
  silence(): void {
    for (const socket of this.sockets) socket.unpipe();
  }

  async close(): Promise<void> {
    this.cut();
    await once(this.server.close(), 'close');
  }
}
