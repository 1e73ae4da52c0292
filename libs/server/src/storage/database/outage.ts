import { A2aError } from '@a2a/protocol';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { QueryFailedError, TypeORMError } from 'typeorm';

/** Lost connections, rollbacks, exhausted resources, shutdowns and I/O errors; then lock timeouts and standbys. */
const PASSING_SQL_STATES = /^(08|40|53|57|58|55P03|25006|25P03)/;

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;

/** Whether a query failed for a reason that has nothing to do with the query. */
export function isPassingFailure(failure: unknown): boolean {
  const error: unknown = failure instanceof QueryFailedError ? failure.driverError : failure;
  if (error instanceof pg.DatabaseError) return PASSING_SQL_STATES.test(error.code ?? '');
  return ![TypeError, RangeError, SyntaxError, TypeORMError, A2aError].some((type) => error instanceof type);
}

export function isOutage(error: unknown): boolean {
  return error instanceof A2aError && error.reason === 'UNAVAILABLE';
}

/** Whether the server ended the statement, as at the role's `statement_timeout`. It may be the statement that is slow. */
export function wasCanceled(error: unknown): boolean {
  const { cause } = error as Error;
  return cause instanceof pg.DatabaseError && cause.code === '57014';
}

export function isLockTimeout(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.code === '55P03';
}

/** Whether it was canceled, or `pg` gave up waiting. */
export function tookTooLong(error: unknown): boolean {
  return wasCanceled(error) || ((error as Error).cause as Error | undefined)?.message === 'Query read timeout';
}

/** Repeats `attempt` for as long as the database is away and the result is still wanted. */
export async function throughOutage<T>(attempt: (isRetry: boolean) => Promise<T>, wanted: () => boolean): Promise<T> {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await attempt(pause > FIRST_PAUSE_MS);
    } catch (error) {
      if (!isOutage(error) || !wanted()) throw error;
      await sleep(pause);
    }
  }
}
