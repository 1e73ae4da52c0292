import { createInterface } from 'node:readline';
import { connect } from '../calls/connect.js';
import { Conversation, type ChatFlags } from '../calls/conversation.js';
import { ExitCode } from '../exit-code.js';
import { note } from '../terminal/output.js';

export async function chat(flags: ChatFlags): Promise<void> {
  const client = connect(flags);
  const { name } = await client.card();
  if (!flags.quiet) note(`Talking to ${name}. Ctrl-C cancels a task, /new starts over, and Ctrl-D or /exit leaves.`);
  let conversation = new Conversation(client, flags, flags.context, flags.task);
  const { isTTY } = process.stdin;
  const lines = createInterface({ input: process.stdin, output: isTTY ? process.stderr : undefined });
  let isOpen = true;
  lines.on('close', () => (isOpen = false));
  const prompt = (): void => {
    if (isTTY && isOpen) lines.prompt();
  };
  const interruptIfIdle = (): void => {
    if (conversation.isBusy) return;
    if (!conversation.isWaiting) process.exit(ExitCode.Interrupted);
    void conversation.abandon().then(prompt);
  };
  // On a terminal, readline takes Ctrl-C as a key and the process gets no signal.
  lines.on('SIGINT', () => process.emit('SIGINT'));
  process.on('SIGINT', interruptIfIdle);

  prompt();
  for await (const line of lines) {
    const text = line.trim();
    if (text === '/exit') break;
    if (text === '/new') {
      await conversation.abandon();
      conversation = new Conversation(client, flags);
    } else if (text) process.exitCode = await conversation.say(text);
    prompt();
  }
  lines.close();
  const { resumeCommand } = conversation;
  if (resumeCommand && !flags.quiet) note(`Go on with: ${resumeCommand}`);
}
