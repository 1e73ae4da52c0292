import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventOf, TaskState, textOf, type Message, type Part, type StreamResponse } from '@a2a/protocol';

export interface Turn {
  taskId: string;
  contextId: string;
  parts: Part[];
  continues: boolean;
}

const holds = new Map<string, () => void>();
const say = (text: string): Message => ({ messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text }] });

export function cancel(taskId: string): void {
  holds.get(taskId)?.();
}

/** What the official SDK's servers do with a message, chosen by its first word. */
export async function* respond({ taskId, contextId, parts, continues }: Turn): AsyncGenerator<StreamResponse> {
  const [command, count] = textOf({ parts }).split(' ');
  const status = (state: TaskState, text?: string): StreamResponse =>
    eventOf(taskId, contextId, { status: { state, message: text ? say(text) : undefined } });
  const output = (content: Part[], append = false): StreamResponse =>
    eventOf(taskId, contextId, { artifact: { artifactId: 'output', parts: content }, append });

  if (command === 'hello') return yield { message: say('Hello yourself') };
  yield { task: { id: taskId, contextId, status: { state: continues ? TaskState.Working : TaskState.Submitted } } };
  yield status(TaskState.Working, 'Thinking');
  switch (command) {
    case 'ask':
      return yield status(TaskState.InputRequired, 'Which colour?');
    case 'fail':
      return yield status(TaskState.Failed, 'Out of paint');
    case 'hold':
      await new Promise<void>((resolve) => holds.set(taskId, resolve));
      return yield status(TaskState.Canceled);
    case 'large':
      yield output([{ text: 'x'.repeat(5 * 2 ** 20) }]);
      break;
    case 'count':
      for (let index = 0; index < Number(count); index++) {
        yield output([{ text: `${index} ` }], index > 0);
        await sleep(10);
      }
      break;
    default:
      yield output(parts);
  }
  yield status(TaskState.Completed);
}
