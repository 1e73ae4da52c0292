import {
  isActive,
  isWaiting,
  stateName,
  TaskFold,
  TaskState,
  type Message,
  type Part,
  type StreamResponse,
  type Task,
  type TaskStatus,
} from 'nest-a2a/client/plain';
import { exitCodeOfState, ExitCode } from '../exit-code.js';
import type { AgentFlags, OutputFlags } from '../flags.js';
import { AnswerText, messageText } from './answer-text.js';
import { nextCommand } from './next-command.js';
import { printJson } from './output.js';
import { receiveFile } from './returned-files.js';

const WORKING: TaskStatus = { state: TaskState.Working };

/** Shows one task, over all of its turns: what the agent answers on standard output, and the rest on standard error. */
export class TaskPrinter {
  private readonly answer = new AnswerText();
  private readonly receivedFiles = new Set<string>();
  private fold?: TaskFold;
  /** An agent's whole reply, where it made no task. */
  private message?: Message;

  constructor(private readonly flags: AgentFlags & OutputFlags) {}

  get task(): Task | undefined {
    return this.fold?.task;
  }

  get contextId(): string | undefined {
    return (this.task ?? this.message)?.contextId;
  }

  show(event: StreamResponse): void {
    const { task, message, statusUpdate, artifactUpdate } = event;
    const update = statusUpdate ?? artifactUpdate;
    if (task) this.fold ??= new TaskFold(task);
    // A 0.3 agent that continues a task starts with an update.
    if (update) this.fold ??= new TaskFold({ id: update.taskId, contextId: update.contextId, status: WORKING });
    this.fold?.applyEvent(event);
    if (message && !this.fold) this.message = message;

    const status = (task ?? statusUpdate)?.status;
    if (status && isActive(status.state)) this.showProgress(status);
    if (this.flags.json) return;
    if (message) this.showMessage(message);
    for (const { artifactId, parts } of task?.artifacts ?? []) this.answer.add(artifactId, parts);
    if (artifactUpdate) {
      this.answer.add(artifactUpdate.artifact.artifactId, artifactUpdate.artifact.parts, artifactUpdate.append);
    }
  }

  /** Ends a turn's output, and gives the exit code for how the turn ended. */
  async finish(): Promise<number> {
    const { task } = this;
    if (task && !this.flags.json) this.showEnding(task.status);
    this.answer.endLine();
    const said = this.message ?? task?.status.message;
    try {
      for (const { artifactId, parts } of task?.artifacts ?? []) await this.receiveFiles(artifactId, parts);
      if (said) await this.receiveFiles(said.messageId, said.parts);
    } catch (error) {
      this.note(`Error: A file was not saved. ${(error as Error).message}`);
      if (task) this.note(`Get it with: ${nextCommand(this.flags, 'get', task.id)} --save <folder>`);
      return ExitCode.Failed;
    }
    return task ? exitCodeOfState(task.status.state) : ExitCode.Success;
  }

  printResult({ oneLine = false } = {}): void {
    printJson(this.task ?? this.message, { oneLine });
  }

  /** Which task this was, for the commands that take its ids. */
  summarize(): void {
    const { task } = this;
    if (!task || this.flags.json) return;
    const { id, contextId, status, history = [] } = task;
    for (const { role, parts } of this.flags.history ? history.slice(-this.flags.history) : []) {
      this.answer.note(`${role === 'ROLE_USER' ? 'user' : 'agent'}: ${messageText({ parts })}`);
    }
    if (!this.flags.quiet) this.answer.note(`[${stateName(status.state)}] task ${id}, context ${contextId}`);
    if (isWaiting(status.state)) this.answer.note(`Answer it with: ${nextCommand(this.flags, 'send', '--task', id)}`);
  }

  noteBrokenStream(): void {
    const { task, flags } = this;
    if (task) this.note(`The task may still be running. Follow it with: ${nextCommand(flags, 'subscribe', task.id)}`);
  }

  note(text: string): void {
    this.answer.note(text);
  }

  private showMessage(message: Message): void {
    this.answer.add(message.messageId, [{ text: messageText(message) }]);
  }

  private showProgress({ message }: TaskStatus): void {
    const text = message && !this.flags.quiet && messageText(message);
    if (text) this.answer.note(`[working] ${text}`);
  }

  private showEnding({ state, message }: TaskStatus): void {
    if (isActive(state)) return;
    if (state !== TaskState.Completed && !isWaiting(state)) {
      const reason = message ? messageText(message) : '';
      return this.answer.note(
        `The task ${state === TaskState.Failed ? '' : 'was '}${stateName(state)}${reason && `: ${reason}`}`,
      );
    }
    if (message) this.showMessage(message);
    const schema = message?.metadata?.answerSchema;
    if (schema) this.answer.note(`The answer must meet this schema: ${JSON.stringify(schema)}`);
  }

  private async receiveFiles(ownerId: string, parts: Part[]): Promise<void> {
    for (const [index, part] of parts.entries()) {
      const key = `${index} ${ownerId}`;
      if ((part.raw ?? part.url) === undefined || this.receivedFiles.has(key)) continue;
      this.receivedFiles.add(key);
      if (this.flags.save || !this.flags.json) this.answer.note(await receiveFile(part, this.flags.save));
    }
  }
}
