import { dialectFor, DIALECTS, isStreaming } from '@a2a/protocol';
import {
  callerErrorOf,
  drained,
  extensionsIn,
  ownerOf,
  releaseAll,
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
      respond(null, method.encode(result));
    } catch (error) {
      respond(grpcStatusOf(callerErrorOf(error)));
    }
  }

  private async stream(method: Method, call: StreamingCall): Promise<void> {
    try {
      const { stream } = (await this.dispatch(method, call)) as StreamReply;
      for await (const batch of stream) {
        for (const { event } of batch)
          if (!call.write(method.encode(event))) await drained(call, this.engine.settings.limits.stallMs);
      }
      call.end();
    } catch (error) {
      call.emit('error', grpcStatusOf(callerErrorOf(error)));
    }
  }

  private async dispatch(method: Method, call: GrpcCall): Promise<Reply> {
    const params = method.decode(call.request);
    const request = new GrpcRequest(call, this.engine.endpointOf(params.tenant), params);
    const { caller, native } = await this.engine.gate.admit(request, new RecordedResponse());
    const holds = this.engine.memory.admit(ownerOf(caller), this.engine.memory.costOf(call.request.length));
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
