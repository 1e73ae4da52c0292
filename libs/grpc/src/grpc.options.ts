import { text } from '@a2a/server';
import { z } from 'zod';

const pem = z.union(
  [text, z.custom<Uint8Array>((value) => ArrayBuffer.isView(value))],
  'must be PEM text or its bytes',
);

export const grpcOptions = z.strictObject({
  /** 0 takes any free port. */
  port: z.int().min(0).max(65_535),
  /** The address to listen on. Other machines reach `0.0.0.0`, and not the default. */
  host: text.default('127.0.0.1'),
  /** The `host:port` that the card gives, where callers come through a proxy. */
  publicAddress: z
    .string()
    .regex(/^[^/\s]+:\d+$/, 'must have the form host:port')
    .optional(),
  tls: z
    .strictObject({
      cert: pem,
      key: pem,
      /** Requires of every client a certificate from this authority. */
      clientCa: pem.optional(),
    })
    .optional(),
});

export type A2aGrpcOptions = z.input<typeof grpcOptions>;
export type GrpcSettings = z.output<typeof grpcOptions>;
export const GRPC_SETTINGS = Symbol('A2A gRPC settings');
