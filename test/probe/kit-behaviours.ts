import { file, type TaskContext } from 'nest-a2a';

type Behaviour = (task: TaskContext) => unknown;

const FILE = { filename: 'output.txt', mediaType: 'text/plain' };

/** By the start of a message's id. The first that fits applies. */
const BEHAVIOURS: [string, Behaviour][] = [
  ['tck-complete-task', (task) => task.complete('Hello from TCK')],
  ['tck-input-required', (task) => task.inputRequired('More, please')],
  ['tck-message-response', (task) => task.reply('Direct message response')],
  ['tck-artifact-text', () => 'Generated text content'],
  ['tck-artifact-file-url', () => file(new URL('http://127.0.0.1/output.txt'), FILE)],
  ['tck-artifact-file', () => file(Buffer.from('Generated file content'), FILE)],
  ['tck-artifact-data', () => ({ key: 'value', count: 42 })],
  ['tck-stream-', () => 'Streamed content'],
  ['tck-', (task) => task.complete()],
];

/** What the official compatibility kit expects of the agent that it tests, if the message is one of the kit's. */
export function kitBehaviourFor({ message }: TaskContext): Behaviour | undefined {
  return BEHAVIOURS.find(([prefix]) => message.messageId.startsWith(prefix))?.[1];
}
