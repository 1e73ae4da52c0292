import type { A2aClient, MessageInput, SendOptions } from 'nest-a2a/client/plain';
import { ExitCode } from '../exit-code.js';
import type { TaskPrinter } from '../terminal/task-printer.js';

/** One message and the stream that answers it. Ctrl-C cancels the task, and a second one stops waiting for that. */
export class Turn {
  interrupted = false;
  private readonly hangUp = new AbortController();
  private taskId?: string;
  private canceling?: Promise<void>;

  constructor(
    private readonly client: A2aClient,
    private readonly printer: TaskPrinter,
  ) {}

  async run(input: MessageInput, options: SendOptions): Promise<void> {
    const interrupt = (): void => this.interrupt();
    process.on('SIGINT', interrupt);
    try {
      for await (const event of this.client.stream(input, { ...options, signal: this.hangUp.signal })) {
        this.printer.show(event);
        this.taskId ??= this.printer.task?.id;
        if (this.interrupted) this.cancel();
      }
    } catch (error) {
      if (this.hangUp.signal.aborted) return;
      if (this.taskId) this.printer.noteBrokenStream();
      throw error;
    } finally {
      await this.canceling;
      process.off('SIGINT', interrupt);
    }
  }

  private interrupt(): void {
    if (this.interrupted) process.exit(ExitCode.Interrupted);
    this.interrupted = true;
    this.printer.note('Canceling. Press Ctrl-C again to leave without waiting');
    this.cancel();
  }

  /** Not before the first event, which brings the task's id. */
  private cancel(): void {
    if (this.taskId) this.canceling ??= this.cancelTask(this.taskId);
  }

  private async cancelTask(taskId: string): Promise<void> {
    try {
      const task = await this.client.cancel(taskId);
      // Not every agent ends the stream of a task that it cancels.
      this.hangUp.abort();
      this.printer.show({ statusUpdate: { taskId, contextId: task.contextId, status: task.status } });
    } catch (error) {
      this.printer.note(`The task was not canceled. ${(error as Error).message}`);
    }
  }
}
