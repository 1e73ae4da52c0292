import type { SecurityScheme } from '@a2a/protocol';
import type { ExecutionContext } from '@nestjs/common';
import type { IncomingHttpHeaders } from 'node:http';
import type { Caller } from '../options/caller.js';

export interface AuthMethod {
  /** What the card tells clients to present. */
  scheme?: SecurityScheme;
  /** Throws an A2aError to refuse. */
  identify(context: ExecutionContext): Caller | Promise<Caller>;
}

export const BEARER_SCHEME: SecurityScheme = { httpAuthSecurityScheme: { scheme: 'Bearer' } };

export function headersOf(context: ExecutionContext): IncomingHttpHeaders {
  return context.getArgByIndex<{ headers: IncomingHttpHeaders }>(0).headers;
}

export function bearerTokenOf(headers: IncomingHttpHeaders): string | undefined {
  return /^Bearer +(\S+) *$/i.exec(headers.authorization ?? '')?.[1];
}
