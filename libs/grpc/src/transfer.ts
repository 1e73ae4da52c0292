import {
  callerErrorOf,
  SHORT_BYTES,
  StallWatch,
  unauthenticated,
  UNIDENTIFIED,
  type Hold,
  type OwnPortBinding,
} from '@a2a/server';
import {
  ServerInterceptingCall,
  type Metadata,
  type ServerInterceptingCallInterface,
  type ServerInterceptor,
} from '@grpc/grpc-js';
import { constants, type ServerHttp2Stream } from 'node:http2';
import { headersOf } from './grpc-request.js';
import { grpcStatusOf } from './grpc-status.js';

/** A flag for compression, and the length. */
const PREFIX_BYTES = 5;
/** The most that deflate can make of one byte. */
const INFLATION = 1032;
const TRANSFER = Symbol('A2A transfer');

/**
 * The bytes of one call. grpc-js gathers a whole request before any handler sees it, and has no way to drop a caller who
 * has stopped reading, so this goes to the call's HTTP/2 stream, which it keeps in a private field.
 */
export class Transfer {
  /** The memory that was taken for a long request before it was read. */
  hold?: Hold;
  private readonly stream: ServerHttp2Stream;
  private watch?: StallWatch;
  private left?: number;

  constructor(
    private readonly engine: OwnPortBinding,
    private readonly call: ServerInterceptingCallInterface,
    private readonly metadata: Metadata,
  ) {
    this.stream = (call as unknown as { stream: ServerHttp2Stream }).stream;
    this.startWatch();
    this.stream.prependListener('data', (chunk: Buffer) => this.onData(chunk));
    this.stream.on('end', () => this.watch?.stop());
    this.stream.on('close', () => {
      this.watch?.stop();
      this.hold?.release();
    });
  }

  static interceptor(engine: OwnPortBinding): ServerInterceptor {
    return (_method, call) =>
      new ServerInterceptingCall(call, {
        start: (listen) =>
          listen({
            onReceiveMetadata: (metadata, next) =>
              next(Object.assign(metadata, { [TRANSFER]: new Transfer(engine, call, metadata) })),
          }),
      });
  }

  static of(metadata: Metadata): Transfer {
    return Reflect.get(metadata, TRANSFER) as Transfer;
  }

  readonly cutOff = (): void => void this.stream.destroy();

  /** For a reply that has been handed over whole. */
  cutOffAfter(ms: number): void {
    if (!this.stream.destroyed) this.startWatch(ms);
  }

  private onData(chunk: Buffer): void {
    this.watch?.moved(chunk.length);
    this.left ??= this.begin(chunk);
    // No method takes a second message.
    if ((this.left -= chunk.length) < 0) this.cutOff();
  }

  /** Returns how many bytes the request has. */
  private begin(chunk: Buffer): number {
    const { bodyBytes } = this.engine.settings.limits;
    const length = chunk.length < PREFIX_BYTES ? bodyBytes : chunk.readUInt32BE(1);
    const size = chunk[0] ? Math.min(length * INFLATION, bodyBytes) : length;
    // grpc-js refuses one that is too large.
    if (size > SHORT_BYTES && length <= bodyBytes) {
      if (chunk[0]) this.reserveNow(size);
      else void this.reserve(size);
    }
    return PREFIX_BYTES + length;
  }

  /** All of a compressed request may be here already, so it cannot wait. */
  private reserveNow(size: number): void {
    const { memory } = this.engine;
    this.hold = memory.open(UNIDENTIFIED);
    if (!this.hold.tryTake(memory.costOf(size))) this.stream.close(constants.NGHTTP2_REFUSED_STREAM);
  }

  private async reserve(size: number): Promise<void> {
    const { memory } = this.engine;
    this.stream.pause();
    this.watch?.stop();
    try {
      const owner = await memory.ownerByHeaders({ headers: headersOf(this.metadata) });
      if (owner === undefined) throw unauthenticated();
      if (this.stream.destroyed) return;
      this.hold = memory.open(owner);
      await memory.resizeInTime(this.hold, memory.costOf(size));
      this.stream.resume();
    } catch (error) {
      this.call.sendStatus(grpcStatusOf(callerErrorOf(error)));
    }
    if (!this.stream.destroyed && !this.stream.readableEnded) this.startWatch();
  }

  private startWatch(ms = this.engine.settings.limits.stallMs): void {
    this.watch?.stop();
    this.watch = new StallWatch(ms, this.cutOff);
  }
}
