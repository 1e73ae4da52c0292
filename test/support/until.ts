import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | 0 | '' | null | undefined;

/** Polls until `check` gives a truthy value, and returns it. A throw counts as "not yet", and is the cause on a timeout. */
export async function until<T>(check: () => T | Falsy | Promise<T | Falsy>, timeoutMs = 30_000): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  let cause: unknown;
  for (let pause = 5; Date.now() < deadline; pause = Math.min(pause * 2, 100)) {
    try {
      const value = await check();
      if (value) return value;
      cause = undefined;
    } catch (error) {
      cause = error;
    }
    await sleep(pause);
  }
  throw new Error(`Gave up after ${timeoutMs} ms waiting for ${check.toString()}`, { cause });
}

export interface Gate<T = void> {
  opened: Promise<T>;
  open(this: void, value: T): void;
}

/** Lets a test hold a skill at one point, or learn that it got there. */
export function gate<T = void>(): Gate<T> {
  let open!: (value: T) => void;
  const opened = new Promise<T>((resolve) => (open = resolve));
  return { opened, open };
}
