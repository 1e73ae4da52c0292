import { isTerminal, TaskState, type SendMessageResponse, type StreamResponse, type Task } from '@a2a/protocol';
import type { TaskAborted, TaskContext } from 'nest-a2a';
import { setMaxListeners } from 'node:events';
import { A2aClientError } from '../client.error.js';
import type { MessageInput, SendOptions } from '../client.options.js';
import { callOptionsOf } from '../send-request.js';
import { changesBetween } from '../streams/changes-between.js';
import { TaskView } from '../streams/task-view.js';
import type { Acceptance, DelegateOptions, RemoteAgent } from './delegation.types.js';
import type { OutputRelay } from './output-relay.js';
import { ACCEPTANCE_STEP, cancelRemote } from './remote-cleanup.js';
import { storedStep } from './stored-step.js';

interface Outcome {
  /** The local turn that showed its output. */
  turn: number;
  remote: Task;
}

/** The stream that a message opened in this run, with the event that has been taken from it. */
interface Opened {
  first: StreamResponse;
  rest: AsyncIterable<StreamResponse>;
}

/**
 * The remote task behind one delegation. Each of its turns is two steps of the local task: that the message was taken,
 * and how the turn ended. A run that finds only the first rejoins the remote task.
 */
export class RemoteTask {
  private id?: string;
  private known?: Task;
  /** For every call about the task. They name its extensions too. */
  private readonly headers?: Record<string, string>;

  constructor(
    private readonly agent: RemoteAgent,
    private readonly task: TaskContext,
    private readonly relay: OutputRelay,
    private readonly options: DelegateOptions & Pick<SendOptions, 'contextId'>,
  ) {
    this.headers = callOptionsOf(options).headers;
    setMaxListeners(0, task.signal);
    task.signal.addEventListener('abort', () => this.cancelIfAbandoned());
  }

  /** Runs one remote turn to its end. `input` is called only if no run has sent the message yet. */
  async exchange(name: string, input: () => MessageInput | Promise<MessageInput>): Promise<SendMessageResponse> {
    // Not the run's own signal: a send that is cut short would leave a remote task whose id nobody knows.
    const hangUp = new AbortController();
    try {
      let opened: Opened | undefined;
      const accepted = await this.task.step(ACCEPTANCE_STEP + name, async ({ idempotencyKey }) => {
        opened = await this.send(await input(), idempotencyKey, hangUp.signal);
        return this.adopt(this.acceptanceOf(opened.first));
      });
      if (accepted.taskId === undefined) return { message: accepted.message };
      if (!opened) this.adopt(accepted);
      this.task.signal.throwIfAborted();
      this.task.signal.addEventListener('abort', () => hangUp.abort(this.task.signal.reason), {
        signal: hangUp.signal,
      });
      const before = this.known ?? {
        id: accepted.taskId,
        contextId: accepted.contextId,
        status: { state: TaskState.Submitted },
      };
      return { task: (this.known = await this.outcome(`remote-outcome:${name}`, before, opened, hangUp.signal)) };
    } catch (error) {
      if (this.options.timeoutMs && error instanceof A2aClientError && error.reason === 'TIMEOUT') this.cancel();
      throw error;
    } finally {
      hangUp.abort();
    }
  }

  private async send(input: MessageInput, messageId: string, signal: AbortSignal): Promise<Opened> {
    const { agent, known, options, headers } = this;
    const address = known && { taskId: known.id, contextId: known.contextId || undefined };
    // An earlier run may have died just after it sent this answer.
    const history = known && (await agent.get(known.id, { headers, signal })).history;
    const rest = history?.some((message) => message.messageId === messageId)
      ? this.subscribe(known!.id, signal)
      : agent.stream(this.task.serialize(input) as MessageInput, {
          ...options,
          ...address,
          metadata: this.task.serialize(options.metadata) as SendOptions['metadata'],
          listener: options.listener ?? false,
          messageId,
          signal,
        });
    return { first: (await rest.next()).value!, rest };
  }

  private subscribe(taskId: string, signal: AbortSignal): AsyncGenerator<StreamResponse, void> {
    return this.agent.rejoin(taskId, { headers: this.headers, timeoutMs: this.options.timeoutMs, signal });
  }

  /** The output is shown outside any step, which would store each chunk a second time. */
  private async outcome(name: string, before: Task, opened: Opened | undefined, signal: AbortSignal): Promise<Task> {
    const stored = await storedStep<Outcome>(this.task, name);
    if (stored?.turn === this.task.turn)
      for (const change of changesBetween(before, stored.remote)) await this.relay.show(change);
    if (stored) {
      this.relay.pass(stored.remote);
      return stored.remote;
    }
    const view = new TaskView();
    view.tell({ task: before });
    const show = async (event: StreamResponse): Promise<void> => {
      for (const { statusUpdate, artifactUpdate } of view.tell(event)) {
        const change = statusUpdate ?? artifactUpdate;
        if (change) await this.relay.show(change);
      }
    };
    if (opened) await show(opened.first);
    for await (const event of opened?.rest ?? this.subscribe(before.id, signal)) await show(event);
    const outcome: Outcome = { turn: this.task.turn, remote: { ...view.task!, history: undefined } };
    return (await this.task.step(name, () => outcome)).remote;
  }

  private acceptanceOf({ task, message, statusUpdate, artifactUpdate }: StreamResponse): Acceptance {
    if (message) return { message };
    const { taskId, contextId } = task
      ? { taskId: task.id, contextId: task.contextId }
      : (statusUpdate ?? artifactUpdate)!;
    return { agent: this.agent.name, taskId, contextId, hasHeaders: this.options.headers !== undefined };
  }

  private adopt(accepted: Acceptance): Acceptance {
    this.id ??= accepted.taskId;
    this.cancelIfAbandoned();
    return accepted;
  }

  private cancelIfAbandoned(): void {
    const { aborted, reason } = this.task.signal;
    if (aborted && (reason as TaskAborted).kind !== 'handover') this.cancel();
  }

  private cancel(): void {
    if (this.id === undefined || (this.known && isTerminal(this.known.status.state))) return;
    cancelRemote(this.agent, this.id, { headers: this.headers }).catch(async (error: unknown) => {
      // A skill has Nest loaded already, and a program that only uses the client must not load it.
      const { Logger } = await import('@nestjs/common');
      const cause = JSON.stringify(error instanceof A2aClientError ? error.reason : String(error));
      const remote = JSON.stringify(this.id);
      new Logger('A2aCleanup').warn(
        `Could not cancel the task ${remote} of ${this.agent.name}: task=${this.task.id} error=${cause}`,
      );
    });
  }
}
