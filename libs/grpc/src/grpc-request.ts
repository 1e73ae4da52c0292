import type { Metadata, ServerUnaryCall } from '@grpc/grpc-js';

export type GrpcCall = Pick<
  ServerUnaryCall<Buffer, Buffer>,
  'request' | 'metadata' | 'cancelled' | 'on' | 'sendMetadata' | 'getPeer' | 'getPath' | 'getHost' | 'getAuthContext'
>;

/** A call as a guard that was written for HTTP expects to find it: a JSON-RPC request, with metadata for headers. */
export class GrpcRequest {
  readonly method = 'POST';
  readonly headers: Record<string, string | undefined>;
  readonly params = {};
  readonly query = {};
  readonly ips = [];
  readonly url: string;
  readonly originalUrl: string;
  readonly path: string;
  readonly body: { jsonrpc: string; method: string; params: object };

  constructor(
    readonly grpc: GrpcCall,
    endpoint: string,
    params: object,
  ) {
    this.headers = headersOf(grpc.metadata);
    this.url = this.originalUrl = this.path = endpoint;
    this.body = { jsonrpc: '2.0', method: grpc.getPath().split('/').at(-1)!, params };
  }

  get ip(): string {
    return withoutPort(this.grpc.getPeer());
  }

  get hostname(): string {
    return withoutPort(this.grpc.getHost());
  }

  get(name: string): string | undefined {
    return this.headers[name.toLowerCase()];
  }

  header(name: string): string | undefined {
    return this.get(name);
  }
}

export function headersOf(metadata: Metadata): Record<string, string | undefined> {
  return Object.fromEntries(Object.entries(metadata.toJSON()).map(([name, values]) => [name, values.join(', ')]));
}

function withoutPort(address: string): string {
  return address.replace(/:\d+$/, '');
}
