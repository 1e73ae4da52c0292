export interface PushOptions {
  /** Hosts, each with or without a port, that may be webhooks although their addresses are not public. @default [] */
  allowHosts?: string[];
  /** Whether a Task in a notification has its history. @default true */
  includeHistory?: boolean;
  /** Whether artifacts are sent at all. @default true */
  includeArtifacts?: boolean;
  /** Time for one attempt, from connecting to the end of the answer. @default 10_000 */
  timeoutMs?: number;
  /** Attempts that one process makes at once for one caller to one origin. @default 32 */
  concurrencyPerOrigin?: number;
  /** Webhooks that one task may have, up to 100. @default 10 */
  configsPerTask?: number;
  /** The pause after a first failure. It doubles with each further one, up to an hour. @default 1000 */
  firstRetryMs?: number;
  /** How long a notification is tried before it is given up. @default 86_400_000 (a day) */
  retryForMs?: number;
}
