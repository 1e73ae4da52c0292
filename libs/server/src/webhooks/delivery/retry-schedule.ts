import { WebhookSettings } from '../webhooks.settings.js';

const LONGEST_PAUSE_MS = 3_600_000;

export interface Failing {
  /** With the one that has just failed. */
  attempts: number;
  failingForMs: number;
  /** The receiver's Retry-After header. */
  retryAfter?: string;
}

/** The pause before the next attempt, or undefined once it is time to give up. */
export function retryDelayMs(
  { attempts, failingForMs, retryAfter = '' }: Failing,
  { firstRetryMs, retryForMs }: Pick<WebhookSettings['push'], 'firstRetryMs' | 'retryForMs'>,
): number | undefined {
  const leftMs = retryForMs - failingForMs;
  if (leftMs <= 0) return undefined;
  const backoffMs = Math.min(firstRetryMs * 2 ** (attempts - 1), LONGEST_PAUSE_MS) * (0.75 + Math.random() / 2);
  const askedMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now() || 0;
  return Math.ceil(Math.min(Math.max(backoffMs, askedMs), leftMs));
}
