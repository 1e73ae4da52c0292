import { A2aError } from '@a2a/protocol';
import type { StreamEntry, TaskStream } from '../engine/streams/task-stream.js';
import type { Caller } from '../options/caller.js';

/** Node fires a timer with a longer delay at once. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Calls back at the caller's `exp` claim, if it has one, and never synchronously. Gives the way to call that off. */
export function onExpiry(caller: Caller, listener: () => void): () => void {
  const expiresAt = expiryOf(caller);
  let timer: NodeJS.Timeout | undefined;
  const wait = (until: number): void => {
    const delay = Math.min(Math.max(until - Date.now(), 0), MAX_DELAY_MS);
    timer = setTimeout(() => (Date.now() < until ? wait(until) : listener()), delay).unref();
  };
  if (expiresAt !== undefined) wait(expiresAt);
  return () => clearTimeout(timer);
}

/** A stream that fails when the caller's credentials expire. Its opening Task is always given, to resume by. */
export function untilExpiry(stream: TaskStream, caller: Caller): AsyncIterable<StreamEntry[]> {
  return expiryOf(caller) === undefined ? stream : expiring(stream, caller);
}

async function* expiring(stream: TaskStream, caller: Caller): AsyncGenerator<StreamEntry[]> {
  let hasExpired = false;
  const callOff = onExpiry(caller, () => {
    hasExpired = true;
    stream.close();
  });
  try {
    for await (const batch of stream) {
      if (hasExpired) break;
      yield batch;
      if (batch.at(-1)?.final) return;
    }
    if (hasExpired)
      throw new A2aError('UNAUTHENTICATED', 'The credentials have expired. Subscribe again with new ones');
  } finally {
    callOff();
  }
}

function expiryOf({ claims: { exp } }: Caller): number | undefined {
  return typeof exp === 'number' && Number.isFinite(exp) ? exp * 1000 : undefined;
}
