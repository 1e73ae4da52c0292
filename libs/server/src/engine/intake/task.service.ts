import {
  A2aError,
  stateName,
  TaskState,
  type GetTaskRequest,
  type SendMessageRequest,
  type SendMessageResponse,
  type Task,
  type TaskRequest,
} from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { succeedsWithin } from '../../concurrency/within.js';
import { costOfJson } from '../../storage/memory/costs.js';
import { MemoryBudget } from '../../storage/memory/memory-budget.js';
import { TaskJobs } from '../../storage/queues/task-jobs.js';
import { directReplyOf, TaskViews } from '../../storage/tasks/task.views.js';
import { TaskWriter } from '../../storage/tasks/task.writer.js';
import type { Call } from '../call.js';
import { TaskRunner } from '../runs/task.runner.js';
import { statusNow } from '../status.js';
import type { TaskStream } from '../streams/task-stream.js';
import { TaskStreams, type SubscribeOptions } from '../streams/task-streams.js';
import { TurnResults } from '../streams/turn-results.js';
import { TaskAccess } from '../task-access.js';
import { Admission } from './admission.js';
import type { InlineWebhooks } from './inline-webhook.js';
import { TaskIntake, type BegunTurn, type Intake, type Interest } from './task-intake.js';

/** How long a stream holds its Task back, in case the skill answers with a plain Message. */
const DIRECT_REPLY_MS = 100;

/** The operations on tasks, for every binding and dialect and for `A2aService`. */
@Injectable()
export class TaskService {
  constructor(
    private readonly access: TaskAccess,
    private readonly admission: Admission,
    private readonly intake: TaskIntake,
    private readonly streams: TaskStreams,
    private readonly results: TurnResults,
    private readonly runner: TaskRunner,
    private readonly budget: MemoryBudget,
    private readonly jobs: TaskJobs,
    private readonly views: TaskViews,
    private readonly writer: TaskWriter,
  ) {}

  async send(call: Call, request: SendMessageRequest, webhooks?: InlineWebhooks): Promise<SendMessageResponse> {
    const task = await this.sendForTask(call, request, webhooks);
    const message = mayGetMessage(request) && !task.artifacts ? directReplyOf(task) : undefined;
    return message ? { message } : { task };
  }

  /** Like `send`, but a skill's plain Message is given as the status message of its task. */
  async sendForTask(call: Call, request: SendMessageRequest, webhooks?: InlineWebhooks): Promise<Task> {
    const { historyLength, returnImmediately } = request.configuration ?? {};
    if (!returnImmediately) {
      return this.begin(call, request, 'result', webhooks, (intake) =>
        'repeats' in intake
          ? this.results.ofCurrentTurn(call, intake.repeats, historyLength)
          : this.results.ofNewTurn(call, intake.record, historyLength),
      );
    }
    return this.begin(call, request, 'none', webhooks, (intake) =>
      'repeats' in intake
        ? this.get(call, { id: intake.repeats.key, historyLength })
        : this.views.current(intake.record, call.memory, { historyLength }),
    );
  }

  async stream(call: Call, request: SendMessageRequest, webhooks?: InlineWebhooks): Promise<TaskStream> {
    const historyLength = request.configuration?.historyLength;
    const stream = await this.begin(call, request, 'events', webhooks, (intake) =>
      'repeats' in intake
        ? this.streams.ofCurrentTurn(call, intake.repeats, historyLength)
        : this.streams.ofNewTurn(call, intake.record, historyLength),
    );
    if (mayGetMessage(request) && (await succeedsWithin(DIRECT_REPLY_MS, stream.peek()))) {
      const entries = (await stream.peek()) ?? [];
      const update = entries.at(-1)?.event.statusUpdate;
      const message = update && entries.every(({ event }) => event.statusUpdate) && directReplyOf(update);
      if (message) stream.replaceWith({ seq: entries.at(-1)!.seq, event: { message }, final: true });
    }
    return stream;
  }

  async subscribe(call: Call, { id }: TaskRequest, options: SubscribeOptions = call): Promise<TaskStream> {
    return this.streams.subscribe(call, await this.access.head(call, id), options);
  }

  async get(call: Call, { id, historyLength }: GetTaskRequest): Promise<Task> {
    return this.views.current(await this.access.record(call, id), call.memory, { historyLength });
  }

  /** Canceling a canceled task changes nothing and is no error, so that a retry is safe. */
  async cancel(call: Call, { id }: TaskRequest): Promise<Task> {
    await this.writer.end(await this.access.head(call, id), statusNow(TaskState.Canceled), 'cancel');
    const task = await this.get(call, { id });
    if (task.status.state === TaskState.Canceled) return task;
    const message = `The task is ${stateName(task.status.state)}, and cannot be canceled`;
    throw new A2aError('TASK_NOT_CANCELABLE', message, { metadata: { taskId: id } });
  }

  /** `respond` is called before the turn can run, and the turn runs whatever becomes of the response. */
  private async begin<T>(
    call: Call,
    request: SendMessageRequest,
    interest: Interest,
    webhooks: InlineWebhooks | undefined,
    respond: (intake: Intake) => Promise<T>,
  ): Promise<T> {
    const take = async (): Promise<{ response: Promise<T> }> => {
      const config = request.configuration?.taskPushNotificationConfig;
      const webhook = config && (await webhooks?.vet(call, config, request));
      const intake = await this.intake.take(call, request, { interest, webhook });
      if ('repeats' in intake) {
        await webhook?.addTo(intake.repeats);
        return { response: respond(intake) };
      }
      // The turn is committed, so it is too late to refuse for want of memory.
      call.memory.patienceMs = undefined;
      const response = respond(intake);
      webhook?.start(intake.record);
      this.dispatch(call, intake);
      return { response };
    };
    // The request has a place only until its run has one.
    const admit = async (): Promise<T> => (await this.runner.admitting(call.memory.owner, take)).response;
    const refusal = request.message.taskId === undefined && this.admission.refusalFor(call);
    if (!refusal) return admit();
    if (call.waitsForRoom) return this.admission.whenThereIsRoom(call, admit);
    // In 0.1 an answer looks like a first message.
    if (request.chosenTaskId !== undefined && (await this.access.headIfAny(call, request.chosenTaskId))) return admit();
    throw refusal;
  }

  private dispatch({ requestMemory }: Call, { record, skill, input, request }: BegunTurn): void {
    if (record.durable) return void this.jobs.enqueue(record);
    const memory = this.budget.open(record.owner);
    memory.add(costOfJson(record.memory) + costOfJson(input?.stored));
    const running = this.runner.run(record, skill, { input, request, memory });
    void requestMemory?.during(running);
  }
}

/** A sender who names a task is answered with it. */
function mayGetMessage({ message, chosenTaskId }: SendMessageRequest): boolean {
  return message.taskId === undefined && chosenTaskId === undefined;
}
