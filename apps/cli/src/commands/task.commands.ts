import { stateName, TaskState, type Task } from 'nest-a2a/client/plain';
import { connect } from '../calls/connect.js';
import type { AgentFlags, OutputFlags } from '../flags.js';
import { note, print, printJson, printTable } from '../terminal/output.js';
import { TaskPrinter } from '../terminal/task-printer.js';

interface ListFlags extends AgentFlags {
  context?: string;
  state?: string;
  limit: number;
  history?: number;
}

const MAX_PAGE_SIZE = 100;

export async function get(taskId: string, flags: AgentFlags & OutputFlags): Promise<void> {
  const printer = new TaskPrinter(flags);
  printer.show({ task: await connect(flags).get(taskId, { historyLength: flags.history }) });
  process.exitCode = await printer.finish();
  if (flags.json) printer.printResult();
  printer.summarize();
}

export async function subscribe(taskId: string, flags: AgentFlags & OutputFlags): Promise<void> {
  const printer = new TaskPrinter(flags);
  for await (const event of connect(flags).subscribe(taskId, { timeoutMs: flags.timeout && flags.timeout * 1000 })) {
    printer.show(event);
    if (flags.json) printJson(event, { oneLine: true });
  }
  process.exitCode = await printer.finish();
  printer.summarize();
}

export async function cancel(taskId: string, flags: AgentFlags): Promise<void> {
  const task = await connect(flags).cancel(taskId);
  if (flags.json) printJson(task);
  else print(`${stateName(task.status.state)}\n`);
}

export async function list(flags: ListFlags): Promise<void> {
  const client = connect(flags);
  const { context: contextId, history: historyLength = 0, limit } = flags;
  const status = Object.values(TaskState).find((state) => stateName(state) === flags.state);
  const tasks: Task[] = [];
  let pageToken: string | undefined;
  do {
    const pageSize = Math.min(limit - tasks.length, MAX_PAGE_SIZE);
    const page = await client.list({ contextId, status, historyLength, pageSize, pageToken });
    tasks.push(...page.tasks);
    pageToken = page.tasks.length > 0 ? page.nextPageToken : undefined;
  } while (pageToken && tasks.length < limit);

  if (flags.json) return printJson(tasks);
  if (tasks.length === 0)
    return note(`No tasks.${contextId ? '' : ' Without credentials, an agent may list only with --context.'}`);
  const rows = tasks.map(({ id, contextId, status }) => [
    id,
    stateName(status.state),
    status.timestamp ?? '',
    contextId,
  ]);
  printTable([['TASK', 'STATE', 'UPDATED', 'CONTEXT'], ...rows]);
  if (pageToken) note('There are more. Raise --limit to see them.');
}
