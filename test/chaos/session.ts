import type { SendMessageRequest, StreamResponse, Task, TaskStatus } from '@a2a/protocol';
import { setTimeout as sleep } from 'node:timers/promises';
import { EventStream, message, type RpcError } from '../support/index.js';
import { bulkOf } from './bulk.js';
import { addressOf, hasEnded, NOT_CANCELABLE, NOT_FOUND, NOT_NOW, type Dealings, type Plan } from './evidence.js';
import { Line } from './line.js';
import type { Stage } from './stage.js';

const LONGEST_POLL_MS = 1000;

const isActive = (status: TaskStatus | undefined): boolean => !status || /_(SUBMITTED|WORKING)$/.test(status.state);
const statusOf = (event?: StreamResponse): TaskStatus | undefined => (event?.task ?? event?.statusUpdate)?.status;

class Refused extends Error {
  constructor(
    readonly what: string,
    readonly error: RpcError,
  ) {
    super(error.message);
  }
}

/** Takes one task through its plan, and records all that it is told. It judges nothing. */
export class Session {
  readonly dealings: Dealings;
  private readonly line: Line;
  private readonly sidelines: Promise<void>[] = [];
  private readonly leaving = new AbortController();

  constructor(
    private readonly plan: Plan,
    private readonly stage: Pick<Stage, 'apis' | 'webhook' | 'losses'>,
    private readonly giveUp: AbortSignal,
    /** For a caller who comes back after a failover. It repeats its first message, and goes on from where the task is. */
    private readonly isSequel = false,
  ) {
    const { caller, number: first, bulkBytes, stalls } = plan;
    this.line = new Line(stage.apis, caller, this.leaving.signal, { first, bulkBytes, stalls });
    const { hardships } = this.line;
    this.dealings = { plan, replies: [], streamed: [], refusals: [], surprises: [], leaks: [], hardships };
    giveUp.addEventListener('abort', () => this.leaving.abort(giveUp.reason));
  }

  async run(): Promise<void> {
    await this.noting(this.takeTurns());
    await Promise.all(this.sidelines);
  }

  /** A subscriber waits for ever for an answer that was lost, and cannot know. So it is told, and comes back later. */
  noteFailover(): void {
    if (this.hasLostEvents && !isActive(statusOf(this.dealings.streamed.at(-1)?.event))) this.leaving.abort();
  }

  private get hasLostEvents(): boolean {
    return !this.isSequel && this.stage.losses.ofTasks.has(this.dealings.id ?? '');
  }

  private async takeTurns(): Promise<void> {
    const { manner, work } = this.plan;
    for (let turn = 1; turn <= work.turns; turn++) {
      const request = this.requestOf(turn);
      const status = manner === 'streaming' ? await this.stream(request) : await this.send(request);
      if (hasEnded(status.state) || this.hasLostEvents) return;
      if (this.isSequel) turn = Number(status.message?.parts[0].text?.replace('Question ', ''));
    }
  }

  private requestOf(turn: number): SendMessageRequest {
    const { number, durable, work, manner, hasWebhook } = this.plan;
    const messageId = `message-${number}-${turn}${this.isSequel && turn > 1 ? '-again' : ''}`;
    const returnImmediately = manner === 'polling' || (manner === 'streaming' && turn > 1);
    if (turn > 1)
      return message(`answer-${turn}`, { messageId, taskId: this.dealings.id, configuration: { returnImmediately } });
    const taskPushNotificationConfig = hasWebhook ? { url: this.stage.webhook.url + addressOf(this.plan) } : undefined;
    return message([JSON.stringify(work), ...bulkOf(this.plan)].join('\n'), {
      messageId,
      contextId: `context-${number % 50}`,
      skill: durable ? 'durable' : 'plain',
      configuration: { returnImmediately, taskPushNotificationConfig },
    });
  }

  /** Resolves to the status in which the turn ended. */
  private async send(request: SendMessageRequest): Promise<TaskStatus> {
    let task = await this.submit(request);
    for (let pauseMs = 50; isActive(task?.status); pauseMs = Math.min(pauseMs * 2, LONGEST_POLL_MS)) {
      await sleep(pauseMs);
      const { result, error } = await this.line.reply<Task>('GetTask', { id: this.dealings.id, historyLength: 0 });
      if (error) throw new Refused('GetTask', error);
      task = this.heard(result);
    }
    return task!.status;
  }

  /** Undefined if a cancel came before this answer. */
  private async submit(request: SendMessageRequest): Promise<Task | undefined> {
    const { result, error } = await this.line.reply<StreamResponse>('SendMessage', request);
    if (!error) return this.heard(result.task!);
    if (error.code === NOT_NOW && this.plan.cancelAfterMs !== undefined) return undefined;
    throw new Refused('SendMessage', error);
  }

  /** Later turns are sent apart and read by resuming, so that the events of the whole task form one sequence. */
  private async stream(request: SendMessageRequest): Promise<TaskStatus> {
    const { streamed } = this.dealings;
    if (request.message.taskId) await this.submit(request);
    for (;;) {
      const last = streamed.at(-1)?.seq;
      const stream = await (last === undefined
        ? this.line.open('SendStreamingMessage', request)
        : this.line.open('SubscribeToTask', { id: this.dealings.id }, { 'last-event-id': `${last}` }));
      if (!(stream instanceof EventStream)) throw new Refused('stream', stream.error!);
      const status = await this.read(stream, last).finally(() => stream.close().catch(() => {}));
      if (status) return status;
    }
  }

  /** Undefined if the stream broke off, or was dropped, before the turn ended. */
  private async read(stream: EventStream, resumedFrom?: number): Promise<TaskStatus | undefined> {
    for (let count = 0; count < (this.plan.dropAfter ?? Infinity); count++) {
      const frame = await stream.next().catch(() => undefined);
      if (!frame || frame.data.error?.message.includes('Try again')) break;
      const { result: event, error } = frame.data;
      if (error) throw new Refused('stream', error);
      if (event.task) this.acknowledged(event.task.id);
      const isResumption = event.task !== undefined && Number(frame.id) === resumedFrom;
      if (isResumption && !this.hasLostEvents) continue;
      this.dealings.streamed.push({ seq: Number(frame.id), event, isResumption });
      if (!isActive(statusOf(event))) return statusOf(event);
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
    const { caller, number: first, bulkBytes, cancelAfterMs, snoop } = this.plan;
    const lineOf = (who: string): Line => new Line(this.stage.apis, who, this.giveUp, { first, bulkBytes });
    if (cancelAfterMs !== undefined) this.sidelines.push(this.noting(this.cancel(id, lineOf(caller), cancelAfterMs)));
    if (snoop) this.sidelines.push(this.noting(this.pry(id, lineOf(snoop))));
  }

  private async cancel(id: string, line: Line, afterMs: number): Promise<void> {
    await sleep(afterMs);
    const { result, error } = await line.reply<Task>('CancelTask', { id });
    if (!error) this.heard(result);
    else if (error.code !== NOT_CANCELABLE) throw new Refused('CancelTask', error);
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

  /** Giving up is no surprise: the checker then finds a task or a stream that has not ended. */
  private noting(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => {
      if (error instanceof Refused) this.dealings.refusals.push({ what: error.what, ...error.error });
      else if (error !== this.giveUp.reason && error !== this.leaving.signal.reason)
        this.dealings.surprises.push(String(error));
    });
  }
}
