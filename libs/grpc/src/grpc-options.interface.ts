import type { ConfigurableModuleAsyncOptions } from '@nestjs/common';

export interface A2aGrpcOptions {
  /** The port to listen on. 0 takes any free one. */
  port: number;
  /** The address to listen on. Use `0.0.0.0` to be reached from other machines. @default '127.0.0.1' */
  host?: string;
  /** The `host:port` that cards give, where callers come through a proxy. @default the one listened on */
  publicAddress?: string;
  /** Serves over TLS. @default none, so calls are in plain text */
  tls?: GrpcTlsOptions;
}

export interface GrpcTlsOptions {
  /** The server's certificate chain, as PEM. */
  cert: string | Uint8Array;
  /** Its private key, as PEM. */
  key: string | Uint8Array;
  /** Requires of every client a certificate from this authority, given as PEM. @default none */
  clientCa?: string | Uint8Array;
}

/** What `useClass` and `useExisting` of `A2aGrpcModule.forRootAsync()` name. */
export interface A2aGrpcOptionsFactory {
  createA2aGrpcOptions(): A2aGrpcOptions | Promise<A2aGrpcOptions>;
}

export interface A2aGrpcAsyncOptions extends ConfigurableModuleAsyncOptions<A2aGrpcOptions, 'createA2aGrpcOptions'> {}
