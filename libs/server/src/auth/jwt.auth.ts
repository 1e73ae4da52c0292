import { A2aError } from '@a2a/protocol';
import { Logger } from '@nestjs/common';
import type { JwtSettings } from '../options/auth.options.js';
import { bearerTokenOf, headersOf, type AuthMethod } from './auth-method.js';
import { callerOf, scopesOf, unauthenticated } from './caller.js';

/** The codes of failures to get the keys, as against faults of a token. */
const KEY_SET_FAILURES = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];

export async function jwtAuth({ jwksUrl, issuer, audience }: JwtSettings): Promise<AuthMethod> {
  const { createRemoteJWKSet, errors, jwtVerify } = await import('jose');
  const keys = createRemoteJWKSet(new URL(jwksUrl));
  let isOutageLogged = false;
  return {
    scheme: { httpAuthSecurityScheme: { scheme: 'Bearer', bearerFormat: 'JWT' } },
    async identify(context) {
      const token = bearerTokenOf(headersOf(context)) ?? '';
      const { payload } = await jwtVerify(token, keys, { issuer, audience, requiredClaims: ['exp'] }).catch(
        (error: unknown) => {
          if (error instanceof errors.JOSEError && !KEY_SET_FAILURES.includes(error.code)) throw unauthenticated();
          if (!isOutageLogged)
            new Logger('A2aAuth').warn(`Cannot fetch the keys at ${jwksUrl}: ${causeOf(error as Error)}`);
          isOutageLogged = true;
          throw A2aError.unavailable('The keys that verify tokens could not be fetched', error);
        },
      );
      isOutageLogged = false;
      return callerOf({ id: payload.sub, scopes: scopesOf(payload.scope ?? payload.scp), claims: payload });
    },
  };
}

/** `fetch` says what went wrong only in its error's cause. */
function causeOf({ message, cause }: Error): string {
  return cause instanceof Error ? `${message} (${cause.message})` : message;
}
