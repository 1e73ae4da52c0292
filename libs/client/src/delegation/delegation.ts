import { isWaiting, TaskState, type SendMessageResponse, type Task } from '@a2a/protocol';
import type { TaskContext } from 'nest-a2a';
import { A2aClientError } from '../client.error.js';
import type { MessageInput } from '../client.options.js';
import { replyText } from '../reply-text.js';
import type { DelegateOptions, RemoteAgent, RemoteQuestion, RemoteReply } from './delegation.types.js';
import { OutputRelay } from './output-relay.js';
import { answeredQuestion, relayQuestion } from './relayed-question.js';
import { remoteContextOf } from './remote-context.js';
import { RemoteTaskError } from './remote-task.error.js';
import { RemoteTask } from './remote-task.js';
import { skipStep, unlessSkipped } from './stored-step.js';

/** One named delegation in one run: the first message, and a further round for each question that is answered. */
export class Delegation {
  private readonly relay: OutputRelay;
  private readonly remote: RemoteTask;

  constructor(
    private readonly agent: RemoteAgent,
    private readonly task: TaskContext,
    private readonly name: string,
    options: DelegateOptions,
  ) {
    const contextId = options.context === false ? undefined : remoteContextOf(task, agent);
    this.relay = new OutputRelay(task, name, options);
    this.remote = new RemoteTask(agent, task, this.relay, { ...options, contextId });
  }

  /** The worker's slot is lent meanwhile, since the remote task may be waiting for that very slot. */
  send(input: MessageInput, round = 0): Promise<RemoteReply> {
    const exchange = this.remote.exchange(`${this.name}:${round}`, () => input);
    return this.task.idle(exchange.then((response) => this.settle(response, round)));
  }

  private async settle(response: SendMessageResponse, round: number): Promise<RemoteReply> {
    const { task, message } = response;
    if (task && isWaiting(task.status.state)) return this.goOnIfAnswered(task, round);
    if (task && task.status.state !== TaskState.Completed) throw new RemoteTaskError(this.agent.name, task);
    const said = message ?? (task?.artifacts ? undefined : task?.status.message);
    if (said) await this.relay.show({ artifact: { artifactId: said.messageId, parts: said.parts } });
    await this.relay.end();
    return { ...response, text: replyText(response) };
  }

  private async goOnIfAnswered(asking: Task, round: number): Promise<RemoteReply> {
    const callersAnswer = async (): Promise<MessageInput> => {
      const question = await answeredQuestion(this.task);
      return question?.delegation === this.name && question.round === round ? this.task.message.parts : skipStep();
    };
    let response: SendMessageResponse | undefined;
    let refusal: string | undefined;
    try {
      response = await unlessSkipped(this.remote.exchange(`${this.name}:${round + 1}-relayed`, callersAnswer));
    } catch (error) {
      // The remote task goes on waiting after an answer that does not fit, and so can this one.
      const misfit =
        error instanceof A2aClientError && ['INVALID_PARAMS', 'CONTENT_TYPE_NOT_SUPPORTED'].includes(error.reason);
      if (!misfit) throw error;
      refusal = error.message.slice(`${error.agent}: `.length);
    }
    if (response) return this.settle(response, round + 1);
    return { task: asking, text: replyText({ task: asking }), question: this.questionOf(asking, round, refusal) };
  }

  private questionOf({ status }: Task, round: number, refusal: string | undefined): RemoteQuestion {
    const parts = status.message?.parts ?? [];
    const asked = refusal ? [{ text: refusal }, ...parts] : parts;
    const wantsAuth = status.state === TaskState.AuthRequired;
    return {
      parts,
      refusal,
      relay: () => relayQuestion(this.task, { delegation: this.name, round, parts: asked, wantsAuth }),
      answer: (input) => this.send(input, round + 1),
    };
  }
}
