import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import type { Hold } from '../../concurrency/hold.js';
import type { RequestMemory } from '../request-memory.js';
import { PIECE_BYTES, StallWatch } from '../stalls.js';

export interface LongMessageTerms {
  owner: string;
  memory: RequestMemory;
  stallMs: number;
  /** Reads nothing from the connection until `resumed` settles. */
  pauseUntil(resumed: Promise<unknown>): void;
}

interface Arriving {
  hold: Hold;
  /** Unset while it waits for memory. */
  watch?: StallWatch;
}

/** The header of a control frame that a client sends. */
const CONTROL_BYTES = 6;

/** `ws` gathers each message in memory and tells nothing of it until it is whole, so this counts the connection's bytes. */
export class LongMessages {
  private received = 0;
  private arriving?: Arriving;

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
    connection.on('data', () => this.received > PIECE_BYTES && this.reserve());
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
    const { memory, owner } = this.terms;
    const { arriving } = this;
    if (arriving && (!arriving.watch || memory.costOf(this.received) <= arriving.hold.bytes)) return;
    arriving?.watch?.stop();
    // It waits without limit, since a message that is refused unread could not be told from the others.
    this.arriving = { hold: arriving?.hold ?? memory.open(owner, {}) };
    this.terms.pauseUntil(this.grow(this.arriving));
  }

  private async grow(arriving: Arriving): Promise<void> {
    const { memory, stallMs } = this.terms;
    const cutOff = (): void => {
      if (this.arriving === arriving) this.socket.terminate();
    };
    const [{ hold }, cost] = [arriving, memory.costAhead(this.received)];
    await memory
      .resizeInTime(hold, cost)
      .catch(() => hold.take(cost - hold.bytes))
      .catch(cutOff);
    if (this.arriving === arriving) arriving.watch = new StallWatch(stallMs, cutOff);
  }
}
