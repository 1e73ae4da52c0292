import { inspect, types } from 'node:util';

const MAX_CAUSES = 5;

/**
 * What the log says of anything that was thrown: its stack and those of its causes. An error's other properties are
 * left out, since HTTP and database clients put credentials there.
 */
export function detailOf(thrown: unknown, causes = MAX_CAUSES): string {
  if (typeof thrown === 'string') return thrown;
  if (!(thrown instanceof Error) && !types.isNativeError(thrown)) return inspect(thrown, { depth: 0 });
  const { stack, message, cause } = thrown;
  const detail = stack ?? message;
  return cause === undefined || causes === 0 ? detail : `${detail}\nCaused by: ${detailOf(cause, causes - 1)}`;
}
