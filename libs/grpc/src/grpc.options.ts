import { text, type Accepted, type Agree, type Published } from '@a2a/server';
import { z } from 'zod';
import type { A2aGrpcOptions } from './grpc-options.interface.js';

const pem = z.union(
  [text, z.custom<Uint8Array>((value) => ArrayBuffer.isView(value))],
  'must be PEM text or its bytes',
);

export const grpcOptions = z.strictObject({
  port: z.int().min(0).max(65_535),
  host: text.default('127.0.0.1'),
  publicAddress: z
    .string()
    .regex(/^[^/\s]+:\d+$/, 'must have the form host:port')
    .optional(),
  tls: z
    .strictObject({
      cert: pem,
      key: pem,
      clientCa: pem.optional(),
    })
    .optional(),
});

export type Agreement = Agree<Published<A2aGrpcOptions>, Accepted<typeof grpcOptions>>;
export type GrpcSettings = z.output<typeof grpcOptions>;
export const GRPC_SETTINGS = Symbol('A2A gRPC settings');
