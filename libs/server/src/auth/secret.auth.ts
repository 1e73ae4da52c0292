import type { SecurityScheme } from '@a2a/protocol';
import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { SecretsByCaller } from '../options/auth.options.js';
import { headersOf, type AuthMethod } from './auth-method.js';
import { callerOf, unauthenticated } from './caller.js';

/** Static tokens or keys. They are looked up by digest, so the time taken says nothing about a secret. */
export function secretAuth(
  secrets: SecretsByCaller,
  scheme: SecurityScheme,
  presented: (headers: IncomingHttpHeaders) => string | undefined,
): AuthMethod {
  const callers = new Map(
    Object.entries(secrets).map(([id, entry]) => {
      const { secret, scopes } = typeof entry === 'string' ? { secret: entry, scopes: [] } : entry;
      return [hash('sha256', secret), callerOf({ id, scopes })];
    }),
  );
  return {
    scheme,
    identify(context) {
      const caller = callers.get(hash('sha256', presented(headersOf(context)) ?? ''));
      if (!caller) throw unauthenticated();
      return caller;
    },
  };
}
