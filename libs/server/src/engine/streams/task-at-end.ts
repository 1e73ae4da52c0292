import { TaskFold, type Task } from '@a2a/protocol';
import type { TaskStream } from './task-stream.js';

/** What a blocking send answers with. */
export async function taskAtEndOf(stream: TaskStream): Promise<Task> {
  try {
    const [opening] = (await stream.next())!;
    const fold = new TaskFold(opening.event.task!);
    for (let batch; (batch = await stream.next());) for (const { event } of batch) fold.applyEvent(event);
    return fold.task;
  } finally {
    stream.close();
  }
}
