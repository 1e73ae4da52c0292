import { AsyncResource } from 'node:async_hooks';

const root = new AsyncResource('A2aDetached');

/**
 * Calls `start` outside the current async context. Work that serves many callers must not carry the AsyncLocalStorage
 * of whichever one happened to set it off.
 */
export function detached<T>(start: () => T): T {
  return root.runInAsyncScope(start);
}
