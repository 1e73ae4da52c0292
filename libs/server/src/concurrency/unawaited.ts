/** Whoever awaits the promise still sees it reject, but the process does not crash if nobody does, or not yet. */
export function safeUnawaited<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
