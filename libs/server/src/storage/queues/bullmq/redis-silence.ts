import type { Redis } from 'ioredis';

const CHECK_MS = 5000;
const SILENT_CHECKS = 4;

/**
 * Makes a client reconnect when its server has said nothing for 20 s, though it was asked. Returns what ends the watch.
 * The `socketTimeout` of ioredis 5 would do this with a timer that outlives its socket and keeps the process alive.
 */
export function reconnectWhenSilent(client: Redis): () => void {
  let lastRead: number | undefined;
  let silentChecks = 0;
  const timer = setInterval(() => {
    const read = ['connect', 'ready'].includes(client.status) ? client.stream.bytesRead : undefined;
    silentChecks = read !== undefined && read === lastRead ? silentChecks + 1 : 0;
    lastRead = read;
    if (silentChecks === 1) client.ping().catch(() => {});
    if (silentChecks < SILENT_CHECKS) return;
    lastRead = undefined;
    client.stream.destroy(new Error(`Redis has said nothing for ${(SILENT_CHECKS * CHECK_MS) / 1000} s`));
  }, CHECK_MS).unref();
  return () => clearInterval(timer);
}
