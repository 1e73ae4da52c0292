import { vi } from 'vitest';

/** Moves this process's wall clock, and no timer, until `vi.useRealTimers()`. */
export function moveClock(ms: number): void {
  vi.useFakeTimers({ now: Date.now() + ms, shouldAdvanceTime: true, toFake: ['Date'] });
}
