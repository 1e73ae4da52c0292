import type { LivenessTimes } from '../../../libs/server/src/storage/liveness-times.js';
import type { Environment } from '../program.js';

export interface Times extends Partial<LivenessTimes> {
  /** How long an idle queue worker waits before it looks for a job that nobody told it of. */
  queuePollMs?: number;
}

/** Longer than any test, so that what waits for it cannot be what made a test pass. */
export const NEVER_MS = 3_600_000;

/** Finds a killed process at once. A slow one still holds its lock, so a busy machine cannot make it seem dead. */
export const QUICK_TO_SEE_KILLS: Times = { heartbeatMs: 200, shortestSilenceMs: 500 };

/** The environment in which the trouble agent keeps these times, and the real ones for the rest. */
export function withTimes(times: Times): Environment {
  return { TIMES: JSON.stringify(times) };
}
