import type { SendMessageRequest, StreamResponse, Task } from '@a2a/protocol';
import { setTimeout as sleep } from 'node:timers/promises';
import { EventStream, message } from '../support/index.js';
import { addressOf, hasEnded, type Dealings, type Plan } from './evidence.js';
import { Line } from './line.js';

const [NOT_FOUND, NOT_CANCELABLE, NOT_NOW] = [-32001, -32002, -32004];
const LONGEST_POLL_MS = 1000;

const isActive = (state: string | undefined): boolean => state === undefined || /_(SUBMITTED|WORKING)$/.test(state);

/** Takes one task through its plan, and records all that it is told. It judges nothing. */
export class Session {
  readonly dealings: Dealings;
  private readonly line: Line;
  private readonly sidelines: Promise<void>[] = [];

  constructor(
    private readonly plan: Plan,
    private readonly apis: string[],
    private readonly webhook: string,
    private readonly giveUp: AbortSignal,
  ) {
    this.dealings = { plan, replies: [], streamed: [], surprises: [], leaks: [] };
    this.line = new Line(apis, plan.caller, giveUp, plan.number);
  }

  async run(): Promise<void> {
    await this.noting(this.takeTurns());
    await Promise.all(this.sidelines);
  }

  private async takeTurns(): Promise<void> {
    const { manner, work } = this.plan;
    for (let turn = 1; turn <= work.turns; turn++) {
      const request = this.requestOf(turn);
      if (hasEnded(manner === 'streaming' ? await this.stream(request) : await this.send(request))) return;
    }
  }

  private requestOf(turn: number): SendMessageRequest {
    const { number, durable, work, manner, hasWebhook } = this.plan;
    const messageId = `message-${number}-${turn}`;
    const returnImmediately = manner === 'polling' || (manner === 'streaming' && turn > 1);
    if (turn > 1)
      return message(`answer-${turn}`, { messageId, taskId: this.dealings.id, configuration: { returnImmediately } });
    const taskPushNotificationConfig = hasWebhook ? { url: this.webhook + addressOf(this.plan) } : undefined;
    return message(JSON.stringify(work), {
      messageId,
      contextId: `context-${number % 50}`,
      skill: durable ? 'durable' : 'plain',
      configuration: { returnImmediately, taskPushNotificationConfig },
    });
  }

  /** Resolves to the state in which the turn ended. */
  private async send(request: SendMessageRequest): Promise<string> {
    let task = await this.submit(request);
    for (let pauseMs = 50; isActive(task?.status.state); pauseMs = Math.min(pauseMs * 2, LONGEST_POLL_MS)) {
      await sleep(pauseMs);
      task = this.heard(await this.line.call<Task>('GetTask', { id: this.dealings.id, historyLength: 0 }));
    }
    return task!.status.state;
  }

  /** Undefined if a cancel came before this answer. */
  private async submit(request: SendMessageRequest): Promise<Task | undefined> {
    const { result, error } = await this.line.reply<StreamResponse>('SendMessage', request);
    if (!error) return this.heard(result.task!);
    if (error.code === NOT_NOW && this.plan.cancelAfterMs !== undefined) return undefined;
    throw new Error(`SendMessage was refused: ${JSON.stringify(error)}`);
  }

  /** Later turns are sent apart and read by resuming, so that the events of the whole task form one sequence. */
  private async stream(request: SendMessageRequest): Promise<string> {
    const { streamed } = this.dealings;
    if (request.message.taskId) await this.submit(request);
    for (;;) {
      const last = streamed.at(-1)?.seq;
      const stream = await (last === undefined
        ? this.line.open('SendStreamingMessage', request)
        : this.line.open('SubscribeToTask', { id: this.dealings.id }, { 'last-event-id': `${last}` }));
      if (!(stream instanceof EventStream)) throw new Error(`A stream was refused: ${JSON.stringify(stream.error)}`);
      const state = await this.read(stream, last).finally(() => stream.close().catch(() => {}));
      if (state) return state;
    }
  }

  /** Undefined if the stream broke off, or was dropped, before the turn ended. */
  private async read(stream: EventStream, resumedFrom?: number): Promise<string | undefined> {
    for (let count = 0; count < (this.plan.dropAfter ?? Infinity); count++) {
      const frame = await stream.next().catch(() => undefined);
      if (!frame || frame.data.error?.message.includes('unavailable')) break;
      const { result: event, error } = frame.data;
      if (error) throw new Error(`A stream ended with ${JSON.stringify(error)}`);
      if (event.task) this.acknowledged(event.task.id);
      if (event.task && Number(frame.id) === resumedFrom) continue;
      this.dealings.streamed.push({ seq: Number(frame.id), event });
      const state = (event.task ?? event.statusUpdate)?.status.state;
      if (!isActive(state)) return state;
    }
    return undefined;
  }

  private heard(task: Task): Task {
    this.acknowledged(task.id);
    this.dealings.replies.push(task);
    return task;
  }

  private acknowledged(id: string): void {
    if (this.dealings.id) return;
    this.dealings.id = id;
    const { cancelAfterMs, snoop } = this.plan;
    if (cancelAfterMs !== undefined) this.sidelines.push(this.noting(this.cancel(id, cancelAfterMs)));
    if (snoop) this.sidelines.push(this.noting(this.pry(id, new Line(this.apis, snoop, this.giveUp))));
  }

  private async cancel(id: string, afterMs: number): Promise<void> {
    await sleep(afterMs);
    const { result, error } = await this.line.reply<Task>('CancelTask', { id });
    if (!error) this.heard(result);
    else if (error.code !== NOT_CANCELABLE) throw new Error(`CancelTask was refused: ${JSON.stringify(error)}`);
  }

  private async pry(id: string, line: Line): Promise<void> {
    const calls = {
      GetTask: { id },
      CancelTask: { id },
      SubscribeToTask: { id },
      SendMessage: message('', { taskId: id }),
    };
    for (const [method, params] of Object.entries(calls)) {
      const answer = await line.open(method, params);
      const reply = answer instanceof EventStream ? (await answer.next())?.data : answer;
      if (reply?.error?.code !== NOT_FOUND) this.dealings.leaks.push(`${method}: ${JSON.stringify(reply)}`);
    }
  }

  /** Giving up is no surprise: the checker then finds a task that has not ended. */
  private noting(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => {
      if (error !== this.giveUp.reason) this.dealings.surprises.push(String(error));
    });
  }
}
