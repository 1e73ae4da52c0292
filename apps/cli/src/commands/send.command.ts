import type { SendOptions } from 'nest-a2a/client/plain';
import { httpUrlOf } from '../calls/client-options.js';
import { connect } from '../calls/connect.js';
import { jsonOf, partsOf, type ContentFlags } from '../calls/message-parts.js';
import { Turn } from '../calls/turn.js';
import { ExitCode, UsageError } from '../exit-code.js';
import type { AgentFlags, OutputFlags } from '../flags.js';
import { print } from '../terminal/output.js';
import { TaskPrinter } from '../terminal/task-printer.js';

interface SendFlags extends AgentFlags, OutputFlags, ContentFlags {
  metadata?: string;
  skill?: string;
  task?: string;
  context?: string;
  wait: boolean;
  webhook?: string;
  webhookToken?: string;
}

export async function send(words: string[], flags: SendFlags): Promise<void> {
  const client = connect(flags);
  const [parts, options] = [await partsOf(words, flags), await sendOptionsOf(flags)];
  const printer = new TaskPrinter(flags);
  const turn = new Turn(client, printer);
  if (flags.wait) await turn.run(parts, options);
  else {
    const response = await client.send(parts, { ...options, returnImmediately: true });
    if (response.task && !flags.json) return print(`${response.task.id}\n`);
    printer.show(response);
  }
  const code = await printer.finish();
  if (flags.json) printer.printResult();
  printer.summarize();
  if (flags.wait) process.exitCode = turn.interrupted ? ExitCode.Interrupted : code;
}

async function sendOptionsOf(flags: SendFlags): Promise<SendOptions> {
  const { skill: skillId, task: taskId, context: contextId, history: historyLength, timeout, webhook } = flags;
  const metadata = flags.metadata === undefined ? undefined : await jsonOf('--metadata', flags.metadata);
  if (metadata !== undefined && metadata?.constructor !== Object)
    throw new UsageError('--metadata must be a JSON object');
  return {
    skillId,
    taskId,
    contextId,
    historyLength,
    metadata: metadata as SendOptions['metadata'],
    timeoutMs: timeout && timeout * 1000,
    listener: webhook === undefined ? undefined : { url: httpUrlOf('--webhook', webhook), token: flags.webhookToken },
  };
}
