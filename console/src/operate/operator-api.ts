import { signal } from '@preact/signals';
import { useEffect, useState } from 'preact/hooks';
import { OPERATOR_TOKEN_HEADER } from '../../../libs/server/src/console/page.contract.js';
import { callerSecret, credentialHeaders, operatorToken } from '../shell/credentials.js';
import { getJson, needsCredentials } from '../shell/refusal.js';
import { OPERATOR_API } from '../shell/setup.js';

export type * from '../../../libs/server/src/console/operator/operator.contract.js';

const POLL_MS = 2000;

/** A slow answer is asked for less often, so that an open tab keeps the database busy a tenth of the time at most. */
const REST_PER_WORK = 10;

const actionsTaken = signal(0);

/** The caller's credentials go along, for the app's guards and for a check that looks at them. */
function request<T>(path: string, init: RequestInit): Promise<T> {
  const token = operatorToken.value ? { [OPERATOR_TOKEN_HEADER]: operatorToken.value } : undefined;
  return getJson(OPERATOR_API + path, { ...init, headers: { ...credentialHeaders(), ...token } });
}

/** Changes something, and has every view read again. */
export async function act(path: string): Promise<void> {
  await request(path, { method: 'POST' });
  actionsTaken.value++;
}

export interface Reading<T> {
  data?: T;
  error?: Error;
}

/** Reads a path over and over while the page is visible. Given a `version`, it reads only when that changes. */
export function useReading<T>(path: string, version?: number): Reading<T> {
  const [reading, setReading] = useState<Reading<T> & { path?: string }>({});
  useEffect(() => {
    const leaving = new AbortController();
    let timer: number | undefined;
    const read = async (): Promise<void> => {
      const started = performance.now();
      try {
        setReading({ path, data: await request<T>(path, { signal: leaving.signal }) });
        if (version !== undefined) return;
      } catch (error) {
        if (leaving.signal.aborted) return;
        // What was read before an outage is still of use. After a refusal it must go, and asking again is pointless.
        const isRefused = needsCredentials(error);
        setReading((held) => ({
          path,
          error: error as Error,
          data: held.path === path && !isRefused ? held.data : undefined,
        }));
        if (isRefused) return;
      }
      timer = setTimeout(readWhenVisible, Math.max(POLL_MS, (performance.now() - started) * REST_PER_WORK));
    };
    const readWhenVisible = (): void => {
      if (leaving.signal.aborted) return;
      if (document.hidden) document.addEventListener('visibilitychange', readWhenVisible, { once: true });
      else void read();
    };
    void read();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [path, version, callerSecret.value, operatorToken.value, version ?? actionsTaken.value]);
  return reading.path === path ? reading : {};
}
