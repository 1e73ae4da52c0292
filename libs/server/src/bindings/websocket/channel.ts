import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import type { Hold } from '../../concurrency/hold.js';
import { succeedsWithin } from '../../concurrency/within.js';
import { drained, timeToRead } from '../stalls.js';
import { LongMessages, type LongMessageTerms } from './long-messages.js';

export const CloseCode = { GoingAway: 1001, UnsupportedData: 1003, AuthenticationRequired: 4001 } as const;

const CLOSE_MS = 300;
const SILENT_BEATS = 4;

/** JSON messages over one WebSocket, at no greater cost in memory however slowly the peer reads. */
export class Channel {
  readonly closed: Promise<void>;
  /** Set while the peer is behind with its reading. */
  backlog?: Promise<void>;
  private readonly longMessages: LongMessages;
  private silentBeats = 0;
  private pauses = 0;

  constructor(
    private readonly socket: WebSocket,
    private readonly connection: Socket,
    private readonly terms: Omit<LongMessageTerms, 'pauseUntil'>,
  ) {
    this.longMessages = new LongMessages(socket, connection, {
      ...terms,
      pauseUntil: (resumed) => this.pauseUntil(resumed),
    });
    this.closed = new Promise((resolve) => socket.on('close', () => resolve()));
    // A fault in the framing, which the library has answered with its close code.
    socket.on('error', () => {});
    // The library answers each with a pong, whether or not the peer reads them.
    socket.on('ping', () => this.pauseIfBehind());
    const heard = (): void => void (this.silentBeats = 0);
    connection.on('data', heard).on('drain', heard);
  }

  get protocol(): string {
    return this.socket.protocol;
  }

  /** A long message comes with the memory that was reserved for it, which the listener releases. */
  onMessage(listener: (bytes: Buffer, reserved?: Hold) => void): void {
    this.socket.on('message', (bytes: Buffer, isBinary) => {
      const reserved = this.longMessages.take();
      if (isBinary) void this.close(CloseCode.UnsupportedData, 'Messages must be text');
      if (this.socket.readyState === this.socket.OPEN) listener(bytes, reserved);
      else reserved?.release();
    });
  }

  send(message: object): void {
    const { socket, connection } = this;
    if (socket.readyState !== socket.OPEN) return;
    // What one commit gives to many requests goes out in one write.
    if (!connection.writableCorked) {
      connection.cork();
      process.nextTick(() => connection.uncork());
    }
    socket.send(JSON.stringify(message));
    this.pauseIfBehind();
  }

  /** Pings, and drops a peer that has long neither written nor read. */
  beat(): void {
    if (++this.silentBeats > SILENT_BEATS) this.socket.terminate();
    else this.socket.ping();
  }

  async close(code: number, reason: string): Promise<void> {
    this.socket.close(code, reason);
    if (!(await succeedsWithin(CLOSE_MS, this.closed))) this.socket.terminate();
  }

  private pauseIfBehind(): void {
    const { connection } = this;
    if (!connection.writableNeedDrain || this.backlog) return;
    const patienceMs = timeToRead(connection.writableLength, this.terms.stallMs);
    this.backlog = drained(connection, patienceMs).then(() => (this.backlog = undefined));
    this.pauseUntil(this.backlog);
  }

  private pauseUntil(resumed: Promise<unknown>): void {
    if (this.pauses++ === 0) this.socket.pause();
    void resumed.then(() => --this.pauses === 0 && this.socket.resume());
  }
}
