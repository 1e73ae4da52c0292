import type { PGlite } from '@electric-sql/pglite';
import { Duplex } from 'node:stream';
import { Slots } from '../../../concurrency/slots.js';

const type = (letter: string): number => letter.charCodeAt(0);
const [QUERY, SYNC, TERMINATE, NOTIFICATION, IDLE] = ['Q', 'S', 'X', 'A', 'I'].map(type);

/** AuthenticationOk, then ReadyForQuery. */
const GREETING = Buffer.from('R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I', 'latin1');

/** PGlite's one session, which its sockets take in turns. */
export class SharedSession {
  readonly turn = new Slots(1);
  readonly sockets = new Set<EmbeddedSocket>();

  constructor(readonly pglite: PGlite) {}
}

/**
 * A connection to PGlite that `pg` takes for a socket, so the real driver, pool and type parsers serve the embedded
 * database too. It has the session for one statement, or from BEGIN to COMMIT.
 */
export class EmbeddedSocket extends Duplex {
  private request: Buffer[] = [];
  private greeted = false;
  private hasTurn = false;
  private running: Promise<void> = Promise.resolve();

  constructor(private readonly session: SharedSession) {
    super();
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  /** `pg` writes one whole protocol message at a time. */
  override _write(message: Buffer, _encoding: string, done: (error?: Error) => void): void {
    if (!this.greeted) {
      this.greeted = true;
      this.session.sockets.add(this);
      this.push(GREETING);
    } else if (message[0] !== TERMINATE) {
      this.request.push(message);
    }
    if (message[0] !== QUERY && message[0] !== SYNC) return done();
    this.running = this.run(Buffer.concat(this.request.splice(0))).then(() => done(), done);
  }

  override _final(done: () => void): void {
    this.push(null);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.session.sockets.delete(this);
    void this.running.then(() => this.abandonTransaction()).finally(() => done(error));
  }

  private async run(request: Buffer): Promise<void> {
    if (!this.hasTurn) await this.session.turn.acquire();
    this.hasTurn = true;
    const chunks: Buffer[] = [];
    // `execProtocolRaw` would parse each row too, and keep it for good.
    await this.session.pglite.execProtocolRawStream(request, { onRawData: (bytes) => chunks.push(Buffer.from(bytes)) });
    const reply = Buffer.concat(chunks);
    // PGlite never waits for I/O, so without this a run of queries would keep the event loop from everything else.
    await new Promise(setImmediate);
    if (reply.at(-1) === IDLE) this.endTurn();
    this.push(reply);
    this.shareNotifications(reply);
  }

  private shareNotifications(reply: Buffer): void {
    for (let start = 0, end; start < reply.length; start = end) {
      end = start + 1 + reply.readInt32BE(start + 1);
      if (reply[start] !== NOTIFICATION) continue;
      for (const socket of this.session.sockets) {
        if (socket !== this && !socket.writableEnded) socket.push(reply.subarray(start, end));
      }
    }
  }

  private async abandonTransaction(): Promise<void> {
    if (!this.hasTurn) return;
    await this.session.pglite.exec('ROLLBACK').catch(() => {});
    this.endTurn();
  }

  private endTurn(): void {
    this.hasTurn = false;
    this.session.turn.release();
  }
}
