import { A2aClientError, isWaiting, type A2aClient } from 'nest-a2a/client/plain';
import { exitCodeOf } from '../exit-code.js';
import type { AgentFlags, OutputFlags } from '../flags.js';
import { nextCommand } from '../terminal/next-command.js';
import { note } from '../terminal/output.js';
import { TaskPrinter } from '../terminal/task-printer.js';
import { Turn } from './turn.js';

export interface ChatFlags extends AgentFlags, OutputFlags {
  skill?: string;
  task?: string;
  context?: string;
}

/** The tasks of one context. A line answers the task that is waiting, or else begins another. */
export class Conversation {
  isBusy = false;
  private printer: TaskPrinter;

  constructor(
    private readonly client: A2aClient,
    private readonly flags: ChatFlags,
    private contextId?: string,
    private waitingId?: string,
  ) {
    this.printer = new TaskPrinter(flags);
  }

  get isWaiting(): boolean {
    return this.waitingId !== undefined;
  }

  /** The command that goes on from here, once there is anything to go on from. */
  get resumeCommand(): string | undefined {
    const { flags, waitingId, contextId } = this;
    const skill = flags.skill ? ['--skill', flags.skill] : [];
    if (waitingId) return nextCommand(flags, 'chat', ...skill, '--task', waitingId);
    return contextId && nextCommand(flags, 'chat', ...skill, '--context', contextId);
  }

  /** Resolves to the exit code for how the turn ended. */
  async say(text: string): Promise<number> {
    const { skill: skillId, timeout, json } = this.flags;
    if (!this.waitingId) this.printer = new TaskPrinter(this.flags);
    const { printer, contextId, waitingId: taskId } = this;
    this.isBusy = true;
    try {
      await new Turn(this.client, printer).run(text, {
        skillId,
        contextId,
        taskId,
        timeoutMs: timeout && timeout * 1000,
      });
      const { task } = printer;
      this.waitingId = task && isWaiting(task.status.state) ? task.id : undefined;
      if (json) printer.printResult({ oneLine: true });
      return await printer.finish();
    } catch (error) {
      if (!(error instanceof A2aClientError)) throw error;
      printer.note(`Error: ${error.message}`);
      // A task that has ended meanwhile takes no answer. After any other refusal it is still waiting for one.
      if (['TASK_NOT_FOUND', 'UNSUPPORTED_OPERATION'].includes(error.reason)) this.waitingId = undefined;
      return exitCodeOf(error);
    } finally {
      this.contextId = printer.contextId ?? contextId;
      this.isBusy = false;
    }
  }

  /** Cancels the task that is waiting for an answer, if there is one. */
  async abandon(): Promise<void> {
    const { waitingId } = this;
    this.waitingId = undefined;
    if (!waitingId) return;
    await this.client.cancel(waitingId).then(
      () => note('The task was canceled'),
      (error: Error) => note(`Error: ${error.message}`),
    );
  }
}
