import { A2aError, type SecurityScheme } from '@a2a/protocol';
import type { CanActivate, ExecutionContext } from '@nestjs/common';
import { isObservable, lastValueFrom } from 'rxjs';
import type { Identify } from '../options/auth.options.js';
import { BEARER_SCHEME, type AuthMethod } from './auth-method.js';
import { callerOf } from './caller.js';

/** The host's own guards, and its mapping from the request that they let through to a caller. */
export function hostAuth(
  guards: CanActivate[],
  identify: Identify,
  scheme: SecurityScheme = BEARER_SCHEME,
): AuthMethod {
  return {
    scheme,
    async identify(context) {
      await passGuards(guards, context);
      return callerOf(await identify(context.getArgByIndex(0)));
    },
  };
}

export async function passGuards(guards: readonly CanActivate[], context: ExecutionContext): Promise<void> {
  if (!(await guardsAllow(guards, context))) throw new A2aError('PERMISSION_DENIED', 'Forbidden');
}

export async function guardsAllow(guards: readonly CanActivate[], context: ExecutionContext): Promise<boolean> {
  for (const guard of guards) {
    const verdict = await guard.canActivate(context);
    if (!(isObservable(verdict) ? await lastValueFrom(verdict) : verdict)) return false;
  }
  return true;
}
