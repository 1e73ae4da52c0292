import { dataOf, TaskState, textOf, type Message, type Metadata, type Part, type Task } from '@a2a/protocol';
import { safeUnawaited } from '../../concurrency/unawaited.js';
import type { Caller } from '../../options/caller.js';
import { asDeclaredType, partsOf, resultPartsOf, type Content } from '../../skills/content.js';
import type { Schema } from '../../skills/input/schema.js';
import {
  TurnEnding,
  type Answer,
  type ArtifactOptions,
  type ArtifactWriter,
  type Step,
  type TaskContext,
  type WaitOptions,
} from '../../skills/task-context.js';
import { sentValueOf, type SerializerOptions } from '../../skills/values/sent-value.js';
import { decodeValue, encodeValue } from '../../skills/values/stored-value.js';
import type { Stored } from '../../skills/values/stored.js';
import { addressed, idOf, type TaskRecord } from '../../storage/tasks/task-record.js';
import { Steps, type StepRun } from './steps.js';
import type { Output } from './turn-output.js';

/** What the context needs from its run. */
export interface ContextRun extends StepRun {
  readonly signal: AbortSignal;
  /** Counts it against the task's output limit. */
  charge(json: string): void;
  makeRoomFor(parts: Part[]): Promise<void>;
  progress(parts: Message['parts']): Promise<void>;
  history(length?: number): Promise<Message[]>;
  conversation(limit: number): Promise<Task[]>;
  idle<Result>(work: Promise<Result>): Promise<Result>;
}

type State = Record<string, unknown>;

/** The TaskContext that a skill is given. */
export class RunContext implements TaskContext {
  readonly id: string;
  readonly contextId: string;
  readonly agentId: string;
  readonly skillId: string;
  readonly turn: number;
  readonly attempt: number;
  readonly caller: Caller;
  readonly message: Message;
  readonly metadata: Metadata;
  readonly answer: Answer | undefined;
  readonly extensions: string[];
  readonly acceptedOutputModes: string[];
  state: State;
  /** The task's metadata, once the skill has added to it. */
  annotations?: Metadata;
  /** Whether the skill has made an ending, which it then has to return. */
  hasMadeEnding = false;

  readonly #run: ContextRun;
  #steps?: Steps;

  constructor(task: TaskRecord, run: ContextRun) {
    const { caller, answeredBy = caller, answerData, metadata, extensions, acceptedOutputModes } = task.request;
    const message = addressed(task.message, task);
    this.#run = run;
    this.id = idOf(task);
    this.contextId = task.contextId;
    this.agentId = task.agent;
    this.skillId = task.skill;
    this.turn = task.turn;
    this.attempt = task.attempt;
    this.caller = caller;
    this.message = message;
    this.metadata = Object.assign({}, metadata, message.metadata);
    this.extensions = extensions ?? [];
    this.acceptedOutputModes = acceptedOutputModes ?? [];
    this.state = task.memory ? decodeValue<State>(task.memory) : {};
    this.answer =
      task.turn > 1
        ? {
            text: textOf(message),
            data: answerData === undefined ? dataOf(message) : answerData,
            message,
            from: answeredBy,
          }
        : undefined;
  }

  get signal(): AbortSignal {
    return this.#run.signal;
  }

  /** The state as it should be stored, or undefined if there is none and never was. */
  encodedState(): string | undefined {
    const isEmpty = Object.keys(this.state).length === 0;
    return isEmpty && !this.#run.task.memory
      ? undefined
      : encodeValue(this.state, 'task.state', this.#run.serializerOptions);
  }

  history(length?: number): Promise<Message[]> {
    return safeUnawaited(this.#run.history(length));
  }

  conversation(limit = 20): Promise<Task[]> {
    return safeUnawaited(this.#run.conversation(limit));
  }

  progress(content?: Content): Promise<void> {
    return this.#run.progress(content === undefined ? [] : this.#parts(content));
  }

  emit(content: Content): Promise<void> {
    return this.#output({ parts: this.#resultParts(content), isChunk: typeof content === 'string' });
  }

  artifact(options: string | ArtifactOptions): ArtifactWriter {
    const to = typeof options === 'string' ? { name: options } : this.#sent(options, "The artifact's options");
    if (!to.name) throw new TypeError('An artifact needs a name');
    return {
      write: (content) => this.#output({ to, parts: this.#resultParts(content), isChunk: true }),
      replace: (content) => this.#output({ to, parts: this.#resultParts(content), isChunk: true, replaces: true }),
      end: (content) =>
        this.#output({ to, parts: content === undefined ? [] : this.#resultParts(content), isChunk: false }),
    };
  }

  annotate(metadata: Metadata): void {
    const added = this.#sent(metadata, 'The metadata');
    this.#run.charge(JSON.stringify(added));
    this.annotations = { ...(this.annotations ?? this.#run.task.metadata), ...added };
  }

  serialize(value: unknown, options: SerializerOptions = {}): unknown {
    return sentValueOf(asDeclaredType(value, options), 'The value', { ...this.#run.serializerOptions, ...options });
  }

  step<Result>(name: string, work: (step: Step) => Result | PromiseLike<Result>): Promise<Stored<Result>> {
    return safeUnawaited((this.#steps ??= new Steps(this.#run)).run(name, work) as Promise<Stored<Result>>);
  }

  idle<Result>(work: Promise<Result>): Promise<Result> {
    return safeUnawaited(this.#run.idle(work));
  }

  inputRequired(question: Content, schema?: Schema, options?: WaitOptions): TurnEnding {
    return this.#ending(TaskState.InputRequired, this.#parts(question), { ...options, schema });
  }

  authRequired(instructions: Content, options?: WaitOptions): TurnEnding {
    return this.#ending(TaskState.AuthRequired, this.#parts(instructions), options);
  }

  complete(message?: Content): TurnEnding {
    return this.#ending(TaskState.Completed, message === undefined ? undefined : this.#parts(message));
  }

  fail(reason: Content): TurnEnding {
    return this.#ending(TaskState.Failed, this.#parts(reason));
  }

  reject(reason: Content): TurnEnding {
    return this.#ending(TaskState.Rejected, this.#parts(reason));
  }

  reply(content: Content): TurnEnding {
    return this.#ending(TaskState.Completed, this.#parts(content), { asMessage: true });
  }

  /** Outputs what the skill returned. */
  async finishWith(result: Content): Promise<void> {
    const parts = this.#resultParts(result);
    await this.#run.makeRoomFor(parts);
    await this.#output({ parts, isChunk: false });
  }

  /** Whether some step did its work and could not be stored, so that another attempt would do that work again. */
  get hasLostStep(): boolean {
    return this.#steps?.hasLostStep ?? false;
  }

  #output(output: Output): Promise<void> {
    return this.#steps ? this.#steps.emit(output) : this.#run.emit(output);
  }

  #parts(content: Content): Part[] {
    return partsOf(content, this.#run.serializerOptions);
  }

  #resultParts(content: Content): Part[] {
    return resultPartsOf(content, this.#run.serializerOptions);
  }

  #sent<T>(value: T, root: string): T {
    return sentValueOf(value, root, this.#run.serializerOptions);
  }

  #ending(...args: ConstructorParameters<typeof TurnEnding>): TurnEnding {
    this.hasMadeEnding = true;
    return new TurnEnding(...args);
  }
}
