import { setTimeout as delay } from 'node:timers/promises';

const MAX_TIMER_MS = 2 ** 31 - 1;

/** A signal that follows another, and also aborts when its own time is up. Release it when the work is over. */
export class Deadline {
  private readonly controller = new AbortController();
  private timer?: NodeJS.Timeout;
  private readonly follow = (): void => this.controller.abort(this.parent?.reason);

  constructor(
    private readonly parent: AbortSignal | undefined,
    private readonly errorAfter: (ms: number) => Error,
  ) {
    if (parent?.aborted) this.follow();
    else parent?.addEventListener('abort', this.follow);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Starts the time again, or stops it when given no limit. */
  set(ms?: number): this {
    clearTimeout(this.timer);
    if (ms !== undefined && ms <= MAX_TIMER_MS) {
      this.timer = setTimeout(() => this.controller.abort(this.errorAfter(ms)), ms);
    }
    return this;
  }

  release(): void {
    clearTimeout(this.timer);
    this.parent?.removeEventListener('abort', this.follow);
  }
}

/** Stops waiting for work that cannot itself be aborted. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}

/** Waits before attempt number `attempt` + 1: twice as long each time, up to 2 s, with jitter. */
export async function backOff(attempt: number, signal: AbortSignal, atLeastMs = 0): Promise<void> {
  const ms = Math.min(100 * 2 ** attempt, 2000) * (0.5 + Math.random() / 2);
  await delay(Math.min(Math.max(ms, atLeastMs), MAX_TIMER_MS), undefined, { signal }).catch(() =>
    signal.throwIfAborted(),
  );
}
