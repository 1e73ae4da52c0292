import { succeedsWithin, type OwnPortBinding } from '@a2a/server';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import { promisify } from 'node:util';
import { GrpcHandlers } from './grpc.handlers.js';
import type { GrpcSettings } from './grpc.options.js';
import { SERVICE } from './methods.js';
import { Transfer } from './transfer.js';

const FLUSH_MS = 300;

export interface RunningServer {
  port: number;
  close(): Promise<void>;
}

export async function serve(engine: OwnPortBinding, address: string, tls: GrpcSettings['tls']): Promise<RunningServer> {
  const server = new Server({
    'grpc.max_receive_message_length': engine.settings.limits.bodyBytes,
    'grpc.keepalive_time_ms': engine.settings.keepAliveMs,
    // Its bookkeeping is paid for by every call.
    'grpc.enable_channelz': 0,
    interceptors: [Transfer.interceptor(engine)],
  });
  server.addService(SERVICE, new GrpcHandlers(engine).implementation());
  const port = await promisify(server.bindAsync.bind(server))(address, credentialsOf(tls)).catch((error: Error) => {
    throw new Error(`gRPC could not listen on ${address}. ${error.message}`, { cause: error });
  });
  return {
    port,
    async close() {
      if (!(await succeedsWithin(FLUSH_MS, promisify(server.tryShutdown.bind(server))()))) server.forceShutdown();
    },
  };
}

function credentialsOf(tls: GrpcSettings['tls']): ServerCredentials {
  if (!tls) return ServerCredentials.createInsecure();
  const identity = { cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) };
  const authority = tls.clientCa ? Buffer.from(tls.clientCa) : null;
  return ServerCredentials.createSsl(authority, [identity], authority !== null);
}
