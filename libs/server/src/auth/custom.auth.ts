import type { SecurityScheme } from '@a2a/protocol';
import type { CanActivate } from '@nestjs/common';
import type { Identify } from '../options/interfaces/auth-options.interface.js';
import { BEARER_SCHEME, type AuthMethod } from './auth-method.js';
import { callerOf } from './caller.js';
import { passGuards } from './guards.js';

/** The app's own guards, and its mapping from the request that they let through to a caller. */
export function customAuth(
  guards: CanActivate[],
  identify: Identify,
  scheme: SecurityScheme = BEARER_SCHEME,
): AuthMethod {
  const instances = guards.map((guard) => () => guard);
  return {
    scheme,
    async identify(context) {
      await passGuards(instances, context);
      return callerOf(await identify(context.getArgByIndex(0)));
    },
  };
}
