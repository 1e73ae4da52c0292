/** On the request and not in a WeakMap, whose entries make each garbage collection slower. */
export const CAPTURED_BODY = Symbol('A2A body');

/** What the app's middleware and guards find on the request afterwards. */
export interface ClaimedBody {
  body?: unknown;
  rawBody?: Buffer;
}
