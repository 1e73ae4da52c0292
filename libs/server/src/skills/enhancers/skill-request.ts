import type { Message } from '@a2a/protocol';
import type { Caller } from '../../options/caller.js';
import type { TaskContext } from '../task-context.js';

/** What a skill's enhancers and request-scoped providers find on the request, beside what the app has put there. */
export interface SkillRequest {
  /** The app's own, where it has set one. Otherwise an identified caller's `id`, `scopes` and claims. */
  user?: unknown;
  a2a: {
    caller: Caller;
    message: Message;
    /** Absent for guards and pipes, which run before the turn exists. */
    task?: TaskContext;
  };
}

/** The request and response as the binding has them. */
export interface NativeExchange {
  request: object;
  response?: object;
}

/** For a call that did not come over HTTP, or whose request stayed in another process. */
export function blankRequest(): object {
  const noHeader = (): undefined => undefined;
  const line = { method: 'POST', url: '/', originalUrl: '/', path: '/' };
  return { ...line, headers: {}, params: {}, query: {}, body: {}, get: noHeader, header: noHeader };
}

/** Inherits from the native request and leaves it as it was, since the calls on one socket share theirs. */
export function skillRequestOf(caller: Caller, message: Message, native?: object): SkillRequest {
  const request = (native ? Object.create(native) : blankRequest()) as SkillRequest;
  if (caller.kind !== 'anonymous') request.user ??= userOf(caller);
  request.a2a = { caller, message };
  return request;
}

/** No claim replaces what was authenticated. A numeric id stays a number, as it is on the app's own user. */
function userOf({ id, scopes, claims }: Caller): object {
  const isSameNumber = typeof claims.id === 'number' && String(claims.id) === id;
  return { ...claims, id: isSameNumber ? claims.id : id, scopes: [...scopes] };
}
