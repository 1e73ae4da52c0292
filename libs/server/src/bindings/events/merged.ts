import type { StreamEntry } from '../../engine/streams/task-stream.js';

type Reader = AsyncIterator<StreamEntry[], unknown>;

/** The batches of several streams as they come, until all have ended. Each is read one batch ahead, and no further. */
export async function* merged(streams: AsyncIterable<StreamEntry[]>[]): AsyncGenerator<StreamEntry[]> {
  const readers: Reader[] = streams.map((stream) => stream[Symbol.asyncIterator]());
  const settled: [Reader, ReturnType<Reader['next']>][] = [];
  let wake = (): void => {};
  const readAhead = (reader: Reader): void => {
    const reading = reader.next();
    const report = (): void => {
      settled.push([reader, reading]);
      wake();
    };
    reading.then(report, report);
  };
  readers.forEach(readAhead);
  try {
    for (let open = readers.length; open > 0;) {
      if (settled.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      const [reader, reading] = settled.shift()!;
      const { done, value: batch } = await reading;
      if (done) {
        open--;
        continue;
      }
      // The end of one task is not that of the whole.
      if (batch.at(-1)?.final) batch.at(-1)!.final = false;
      yield batch;
      readAhead(reader);
    }
  } finally {
    // Not awaited: one that is waiting for an event ends only once the response has.
    for (const reader of readers) void reader.return?.();
  }
}
