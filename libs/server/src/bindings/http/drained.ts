import type { Writable } from 'node:stream';

/** Resolves when a connection whose buffer was full can take more, or is gone. */
export function drained(connection: Writable): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      connection.off('drain', done).off('close', done);
      resolve();
    };
    if (connection.destroyed) resolve();
    else connection.on('drain', done).on('close', done);
  });
}
