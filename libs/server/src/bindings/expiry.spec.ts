import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { callerOf } from '../auth/caller.js';
import { Budget } from '../concurrency/budget.js';
import { Follower } from '../engine/streams/follower.js';
import { TaskStream } from '../engine/streams/task-stream.js';
import { merged } from './events/merged.js';
import { onExpiry, untilExpiry } from './expiry.js';

const YEAR_MS = 365 * 86_400_000;

const expiringIn = (ms: number) => callerOf({ id: 'alice', claims: { exp: (Date.now() + ms) / 1000 } });

/** Of a task that is working, and has no further events. */
function quietStream(): TaskStream {
  const opening = {
    task: { id: 't', contextId: 'c', status: { state: 'TASK_STATE_WORKING' as const } },
    seq: 1,
    cost: 0,
  };
  const follower = new Follower('t', 1, new Budget(1, 1).open('alice'), undefined as never, () => {});
  return new TaskStream(follower, { opening, turnEndFrom: 1, reread: async () => opening });
}

describe('expiry', () => {
  beforeEach(() => void vi.useFakeTimers({ now: 0 }));
  afterEach(() => void vi.useRealTimers());

  it('comes on time when it is further off than a timer holds', () => {
    const listener = vi.fn();
    onExpiry(expiringIn(YEAR_MS), listener);
    vi.advanceTimersByTime(YEAR_MS - 1);
    expect(listener).not.toHaveBeenCalled();
    vi.advanceTimersByTime(1);
    expect(listener).toHaveBeenCalledTimes(1);
  });

  it.each([undefined, 'soon', Infinity])('leaves a stream as it is when exp is %s', (exp) => {
    const stream = quietStream();
    expect(untilExpiry(stream, callerOf({ id: 'alice', claims: { exp } }))).toBe(stream);
  });

  it('leaves no timer once the stream is closed', async () => {
    const stream = quietStream();
    const reader = untilExpiry(stream, expiringIn(1000))[Symbol.asyncIterator]();
    await reader.next();
    expect(vi.getTimerCount()).toBe(1);
    stream.close();
    expect([(await reader.next()).done, vi.getTimerCount()]).toEqual([true, 0]);
  });

  it('leaves no timer once a feed is given up', async () => {
    const feed = merged([quietStream(), quietStream()].map((stream) => untilExpiry(stream, expiringIn(1000))));
    await feed.next();
    await feed.return(undefined);
    await vi.advanceTimersByTimeAsync(0);
    expect(vi.getTimerCount()).toBe(0);
  });
});
