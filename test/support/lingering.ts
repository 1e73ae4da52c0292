import { setTimeout as sleep } from 'node:timers/promises';

/** Longer than ioredis waits for a socket to end. */
const GRACE_MS = 250;

function onlyTimersAreLeft(): boolean {
  const active = process.getActiveResourcesInfo().filter((kind) => !['PipeWrap', 'TTYWrap'].includes(kind));
  return active.length > 0 && active.every((kind) => kind === 'Timeout');
}

/**
 * For a program that has just closed its app: ends it with code 1 if a timer keeps it alive once its sockets have
 * closed. Timers fire in the order in which they are due, so the speed of the machine plays no part.
 */
export async function failIfTimersLinger(graceMs = GRACE_MS): Promise<void> {
  while (!onlyTimersAreLeft()) await sleep(10, undefined, { ref: false });
  await sleep(graceMs, undefined, { ref: false });
  // An unreferenced timer also fires when it is due together with the last of the others.
  if (!onlyTimersAreLeft()) return failIfTimersLinger(graceMs);
  process.stderr.write('Timers keep the process alive\n', () => process.exit(1));
}
