import type { SecurityScheme } from '@a2a/protocol';
import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { SecretsByCaller } from '../options/auth.options.js';
import type { Caller } from '../options/caller.js';
import { headersOf, type AuthMethod } from './auth-method.js';
import { callerOf, unauthenticated } from './caller.js';

/** Static tokens or keys. */
export function secretAuth(
  secrets: SecretsByCaller,
  scheme: SecurityScheme,
  presented: (headers: IncomingHttpHeaders) => string | undefined,
): AuthMethod {
  const holderOf = callersBySecret(secrets);
  return {
    scheme,
    identify(context) {
      const caller = holderOf(presented(headersOf(context)));
      if (!caller) throw unauthenticated();
      return caller;
    },
  };
}

/** Looks a secret up by its digest, so the time taken says nothing about it. */
export function callersBySecret(secrets: SecretsByCaller): (secret: string | undefined) => Caller | undefined {
  const callers = new Map(
    Object.entries(secrets).map(([id, entry]) => {
      const { secret, scopes } = typeof entry === 'string' ? { secret: entry, scopes: [] } : entry;
      return [hash('sha256', secret), callerOf({ id, scopes })];
    }),
  );
  return (secret = '') => callers.get(hash('sha256', secret));
}
