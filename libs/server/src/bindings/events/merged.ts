import type { StreamEntry, TaskStream } from '../../tasks/task-stream.js';

/** The batches of several streams as they come, until all have ended. Each is read one batch ahead, and no further. */
export async function* merged(streams: TaskStream[]): AsyncGenerator<StreamEntry[]> {
  const settled: [TaskStream, Promise<StreamEntry[] | undefined>][] = [];
  let wake = (): void => {};
  const readAhead = (stream: TaskStream): void => {
    const reading = stream.next();
    const report = (): void => {
      settled.push([stream, reading]);
      wake();
    };
    reading.then(report, report);
  };
  streams.forEach(readAhead);
  for (let open = streams.length; open > 0;) {
    if (settled.length === 0) await new Promise<void>((resolve) => (wake = resolve));
    const [stream, reading] = settled.shift()!;
    const batch = await reading;
    if (!batch) {
      open--;
      continue;
    }
    // The end of one task is not that of the whole.
    yield batch.map((entry) => (entry.final ? { ...entry, final: false } : entry));
    readAhead(stream);
  }
}
