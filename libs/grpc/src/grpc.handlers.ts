import { dialectFor, DIALECTS, isStreaming, type StreamResponse } from '@a2a/protocol';
import {
  callerErrorOf,
  drained,
  extensionsIn,
  ownerOf,
  PIECE_BYTES,
  releaseAll,
  StallWatch,
  timeToRead,
  RecordedResponse,
  type OwnPortBinding,
  type Reply,
  type StreamReply,
} from '@a2a/server';
import {
  Metadata,
  type sendUnaryData,
  type ServerWritableStream,
  type UntypedServiceImplementation,
} from '@grpc/grpc-js';
import { GrpcRequest, type GrpcCall } from './grpc-request.js';
import { grpcStatusOf } from './grpc-status.js';
import { METHODS, type Method } from './methods.js';
import { Transfer } from './transfer.js';

type StreamingCall = ServerWritableStream<Buffer, Buffer>;

/** Takes gRPC calls to the engine. */
export class GrpcHandlers {
  constructor(private readonly engine: OwnPortBinding) {}

  implementation(): UntypedServiceImplementation {
    const handlerOf = (method: Method): UntypedServiceImplementation[string] =>
      isStreaming(method.operation)
        ? (call: StreamingCall) => void this.stream(method, call)
        : (call: GrpcCall, respond: sendUnaryData<Buffer>) => void this.answer(method, call, respond);
    return Object.fromEntries(METHODS.map((method) => [method.name, handlerOf(method)]));
  }

  private async answer(method: Method, call: GrpcCall, respond: sendUnaryData<Buffer>): Promise<void> {
    try {
      const { result } = (await this.dispatch(method, call)) as Exclude<Reply, StreamReply>;
      const bytes = method.encode(result);
      if (bytes.length > PIECE_BYTES) Transfer.of(call.metadata).cutOffAfter(this.timeToRead(bytes));
      respond(null, bytes);
    } catch (error) {
      respond(grpcStatusOf(callerErrorOf(error)));
    }
  }

  private async stream(method: Method, call: StreamingCall): Promise<void> {
    try {
      const { stream } = (await this.dispatch(method, call)) as StreamReply;
      for await (const batch of stream) await this.writeBatch(method, call, batch);
      call.end();
    } catch (error) {
      call.emit('error', grpcStatusOf(callerErrorOf(error)));
    }
  }

  /** Apart from the loop, whose variables last for as long as it waits for the next batch. */
  private async writeBatch(method: Method, call: StreamingCall, batch: { event: StreamResponse }[]): Promise<void> {
    for (const { event } of batch) {
      const bytes = method.encode(event);
      // The call counts messages and not bytes, so it would take more long ones before the first has gone out.
      if (bytes.length > PIECE_BYTES) await this.writeLong(call, bytes);
      else if (!call.write(bytes)) await drained(call, this.timeToRead(bytes), Transfer.of(call.metadata).cutOff);
    }
  }

  private async writeLong(call: StreamingCall, bytes: Buffer): Promise<void> {
    if (call.destroyed) return;
    const watch = new StallWatch(this.timeToRead(bytes), Transfer.of(call.metadata).cutOff);
    await new Promise<void>((resolve) => {
      const done = (): void => resolve(void call.off('close', done));
      call.on('close', done).write(bytes, done);
    });
    watch.stop();
  }

  private timeToRead({ length }: Buffer): number {
    return timeToRead(length, this.engine.settings.limits.stallMs);
  }

  private async dispatch(method: Method, call: GrpcCall): Promise<Reply> {
    const { memory } = this.engine;
    const { hold } = Transfer.of(call.metadata);
    const cost = memory.costOf(call.request.length, method.countValues(call.request));
    if (hold) await memory.resizeInTime(hold, cost);
    const params = method.decode(call.request);
    const request = new GrpcRequest(call, this.engine.endpointOf(params.tenant), params);
    const { caller, native } = await this.engine.gate.admit(request, new RecordedResponse());
    const holds = memory.admit(ownerOf(caller), cost, hold);
    if (call.cancelled) setImmediate(releaseAll, holds);
    else call.on('cancelled', () => releaseAll(holds));
    const { 'a2a-version': version, 'a2a-extensions': extensions } = request.headers;
    // The service's name holds its version, so a call that names none cannot be mistaken.
    const dialect = version ? dialectFor(version, ['1.0']) : DIALECTS['1.0'];
    const reply = await this.engine.dispatcher.dispatch(
      { dialect, operation: method.operation, params },
      {
        caller,
        native,
        ...holds,
        servesAllAgents: true,
        extensions: extensionsIn(extensions),
        publicUrl: () => this.engine.mountUrl(request.hostname),
        onHangUp: (listener) => (call.cancelled ? listener() : call.on('cancelled', listener)),
      },
    );
    if (reply.extensions) {
      const metadata = new Metadata();
      metadata.set('a2a-extensions', reply.extensions.join(','));
      call.sendMetadata(metadata);
    }
    return reply;
  }
}
