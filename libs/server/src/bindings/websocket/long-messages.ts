import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import type { Hold } from '../../concurrency/hold.js';
import { PIECE_BYTES, StallWatch } from '../stalls.js';

export interface LongMessageTerms {
  stallMs: number;
  /** Takes the memory of the largest message. `taken` settles once it is there, or the hold was released. */
  reserve(): { hold: Hold; taken: Promise<unknown> };
  /** Reads nothing from the connection until `resumed` settles. */
  pauseUntil(resumed: Promise<unknown>): void;
}

/** The header of a control frame that a client sends. */
const CONTROL_BYTES = 6;

/** `ws` gathers each message in memory and tells nothing of it until it is whole, so this counts the connection's bytes. */
export class LongMessages {
  private received = 0;
  private arriving?: { hold: Hold; watch?: StallWatch };

  constructor(
    private readonly socket: WebSocket,
    connection: Socket,
    private readonly terms: LongMessageTerms,
  ) {
    const discount = ({ length }: Buffer): void =>
      void (this.received = Math.max(0, this.received - length - CONTROL_BYTES));
    connection.prependListener('data', ({ length }: Buffer) => {
      this.received += length;
      this.arriving?.watch?.moved(length);
    });
    // After `ws` has taken out the messages that are whole.
    connection.on('data', () => this.received > PIECE_BYTES && !this.arriving && this.reserve());
    socket.on('ping', discount).on('pong', discount);
    socket.on('close', () => this.take()?.release());
  }

  /** For a message that has just arrived: the hold that was reserved for it, if it is a long one. */
  take(): Hold | undefined {
    const { arriving } = this;
    this.received = 0;
    this.arriving = undefined;
    arriving?.watch?.stop();
    return arriving?.hold;
  }

  private reserve(): void {
    const { hold, taken } = this.terms.reserve();
    const arriving: typeof this.arriving = (this.arriving = { hold });
    const watch = (): void => {
      if (this.arriving === arriving)
        arriving.watch = new StallWatch(this.terms.stallMs, () => this.socket.terminate());
    };
    this.terms.pauseUntil(taken.then(watch, () => this.socket.terminate()));
  }
}
