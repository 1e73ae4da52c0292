import { isWaiting, TaskState, type Task } from '@a2a/protocol';
import type { ModelMessage } from 'ai';
import { artifactsTextOf, clipped, plainTextOf } from './content.js';

interface Remembered {
  role: 'user' | 'assistant';
  content: string;
}

/** Some providers refuse a conversation that the assistant begins. */
const GAP: Remembered = { role: 'user', content: '[Earlier messages left out]' };

/** A context's earlier tasks as messages: the newest that fit in the budget, oldest first. */
export function memoryOf(tasks: readonly Task[], characters: number): ModelMessage[] {
  const kept: Remembered[] = [];
  let left = characters;
  for (const task of tasks.toReversed()) {
    if (left <= 0) break;
    for (const { role, content } of messagesOf(task).reverse()) {
      if (left > 0) kept.unshift({ role, content: clipped(content, left) });
      left -= content.length;
    }
  }
  return kept[0]?.role === 'assistant' ? [GAP, ...kept] : kept;
}

/** A task that failed, was canceled or still runs has no answer worth building on. */
function messagesOf({ status, history = [], artifacts }: Task): Remembered[] {
  if (status.state !== TaskState.Completed && !isWaiting(status.state)) return [];
  const said = history.map(({ role, parts }): Remembered => {
    return { role: role === 'ROLE_USER' ? 'user' : 'assistant', content: plainTextOf(parts) };
  });
  const output: Remembered = { role: 'assistant', content: artifactsTextOf(artifacts) };
  said.splice(said.findLastIndex(({ role }) => role === 'user') + 1, 0, output);
  return said.filter(({ content }) => content);
}
