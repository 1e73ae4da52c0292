export interface LimitOptions {
  /** The size of one request, up to 256 MiB. A larger one gets HTTP 413. @default 16_777_216 (16 MiB) */
  bodyBytes?: number;
  /** Levels of nesting in a request's JSON, up to 1,000. @default 100 */
  jsonDepth?: number;
  /** Values in a request's JSON, counting each object, array, string and number. @default 1_000_000 */
  jsonValues?: number;
  /** Parts in one message. @default 1000 */
  parts?: number;
  /** Characters in a task, context or message id, up to 512. @default 256 */
  idLength?: number;
  /** What one task's messages may come to over all of its turns, up to 1 GiB. An answer past it gets HTTP 413. @default 67_108_864 (64 MiB) */
  inputBytes?: number;
  /** What one task may produce over all of its turns, up to 256 MiB. Past it, the task fails. @default 67_108_864 (64 MiB) */
  outputBytes?: number;
  /** Running time of one turn of a plain skill. Past it, the task fails. @default 900_000 (15 minutes) */
  turnMs?: number;
  /** Running time of one turn of a durable skill. Past it, the task fails. @default 86_400_000 (a day) */
  durableTurnMs?: number;
  /** Tasks that one process runs at once. One caller may have nine tenths of them. Further sends get HTTP 503. @default 10_000 */
  runningTasks?: number;
  /** What one process may hold for callers, from 1 MiB. Past it, work waits or gets HTTP 503. @default a third of the heap */
  memoryBytes?: number;
  /** How long a caller may take to send or to read 64 KiB. One that takes longer is cut off. @default 30_000 */
  stallMs?: number;
  /** How long a process may be behind with its work before new tasks get HTTP 503. @default 2000 */
  overloadMs?: number;
  /** Requests and streams in flight on one WebSocket. Further ones are refused. @default 1000 */
  socketRequests?: number;
}
