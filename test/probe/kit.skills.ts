import { Injectable } from '@nestjs/common';
import { AgentSkill, file, TaskContext, type RoutingRequest } from 'nest-a2a';

const FILE = { filename: 'output.txt', mediaType: 'text/plain' };

/** By the start of a message's id, the longest first. */
const BEHAVIOURS: [string, (task: TaskContext) => unknown][] = [
  ['tck-complete-task', (task) => task.complete('Hello from TCK')],
  ['tck-input-required', (task) => task.inputRequired('More, please')],
  ['tck-message-response', (task) => task.reply('Direct message response')],
  ['tck-artifact-text', () => 'Generated text content'],
  ['tck-artifact-file-url', () => file(new URL('http://127.0.0.1/output.txt'), FILE)],
  ['tck-artifact-file', () => file(Buffer.from('Generated file content'), FILE)],
  ['tck-artifact-data', () => ({ key: 'value', count: 42 })],
  ['tck-stream-', () => 'Streamed content'],
];

export function routeKitMessages({ message }: RoutingRequest): string | undefined {
  return message.messageId.startsWith('tck-') ? 'tck' : undefined;
}

/** What the official compatibility kit expects of the agent that it tests. */
@Injectable()
export class KitSkills {
  @AgentSkill({ id: 'tck', description: "Does what the start of the message's id asks for" })
  behave(_text: string, task: TaskContext): unknown {
    const [, behaviour] = BEHAVIOURS.find(([prefix]) => task.message.messageId.startsWith(prefix)) ?? [];
    return behaviour ? behaviour(task) : task.complete();
  }
}
