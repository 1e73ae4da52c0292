import type { Message, Metadata, Part, Task, TaskState } from '@a2a/protocol';
import type { ClassSerializerContextOptions } from '@nestjs/common';
import type { Caller } from '../options/caller.js';
import type { Content } from './content.js';
import type { AnswerData } from './input/schema-values.js';
import type { Schema } from './input/schema.js';
import type { Stored } from './values/stored.js';

/** The reply to the question that ended the previous turn. */
export interface Answer<Data = unknown> {
  text: string;
  /** The value that met the question's schema, or without one the message's data part. */
  data: Data;
  message: Message;
  from: Caller;
}

export interface WaitOptions {
  /** `host` takes an answer only from `A2aService.asHost()`, never from the task's own caller. @default 'caller' */
  from?: 'caller' | 'host';
  /** Fails the task if no answer has come by then. @default none */
  deadline?: Date;
}

export interface ArtifactOptions {
  /** Tells this artifact from the others of the turn. */
  name: string;
  /** What it holds, for callers. @default none */
  description?: string;
  /** Sent with the artifact. @default none */
  metadata?: Metadata;
  /** The URIs of the extensions that contribute to it. @default none */
  extensions?: string[];
}

export interface ArtifactWriter {
  /** Adds a chunk. */
  write(content: Content): Promise<void>;
  /** Discards the chunks so far, and starts again with this one. */
  replace(content: Content): Promise<void>;
  /** Adds the last chunk. The turn's end does so for an artifact that is still open. */
  end(content?: Content): Promise<void>;
}

export interface Step {
  /** The same on every run of this step. Give it to a service that can recognise a repeated request. */
  idempotencyKey: string;
}

/** How a turn ends, when it is not by completing. A skill returns it. */
export class TurnEnding {
  constructor(
    readonly state: TaskState,
    readonly parts?: Part[],
    readonly options: WaitOptions & { schema?: Schema; asMessage?: boolean } = {},
  ) {}
}

/** A skill that types its answers by a schema must ask with it, or an answer could come without that data. */
type Asking<Asked extends Schema> = Schema extends Asked
  ? [schema?: Schema, options?: WaitOptions]
  : [schema: Asked, options?: WaitOptions];

/**
 * A skill's view of its task. The methods that add output resolve at once, unless the skill is far ahead of the
 * database, and reject with the signal's reason once the run is over.
 *
 * `State` is the type of `state`. `Asked` is that of the schema that the skill asks with, such as `typeof Decision`, and
 * types `answer.data`.
 *
 * It is a class so that a decorated method can name it without `import type`.
 */
export abstract class TaskContext<State extends object = Record<string, unknown>, Asked extends Schema = Schema> {
  abstract readonly id: string;
  abstract readonly contextId: string;
  abstract readonly agentId: string;
  abstract readonly skillId: string;
  /** 1 for the first message, and one more for each answer. */
  abstract readonly turn: number;
  /** 1, unless a durable skill threw and is being retried. */
  abstract readonly attempt: number;
  /** Whose task this is. */
  abstract readonly caller: Caller;
  /** The message that began this turn. */
  abstract readonly message: Message;
  /** The metadata of this turn's request and message together. */
  abstract readonly metadata: Metadata;
  abstract readonly answer: Answer<AnswerData<Asked>> | undefined;
  /** The URIs of the extensions that this turn's request activated. */
  abstract readonly extensions: string[];
  /** The media types that the caller prefers, as a hint. */
  abstract readonly acceptedOutputModes: string[];
  /** Aborts with a `TaskAborted` when the run should stop. */
  abstract readonly signal: AbortSignal;
  /** Kept from each turn to the next. Empty at first. */
  abstract state: Partial<State>;

  /** The task's messages up to this turn's, or the last `length` of them. */
  abstract history(length?: number): Promise<Message[]>;
  /** The caller's latest `limit` (20) other tasks in this context, oldest first. Rejects if others could guess its id. */
  abstract conversation(limit?: number): Promise<Task[]>;

  abstract progress(content?: Content): Promise<void>;
  /** Does what `yield` does. */
  abstract emit(content: Content): Promise<void>;
  /** This turn's artifact with the given name. */
  abstract artifact(options: string | ArtifactOptions): ArtifactWriter;
  /** Adds to the task's metadata when the turn ends. */
  abstract annotate(metadata: Metadata): void;

  /** The JSON value that a caller would be shown of `value`, such as without its `@Exclude()` fields. For prompts. */
  abstract serialize(value: unknown, options?: ClassSerializerContextOptions): unknown;

  /** Runs `work` once for the whole task: its result is stored before this resolves, and every run is given that. */
  abstract step<Result>(name: string, work: (step: Step) => Result | PromiseLike<Result>): Promise<Stored<Result>>;
  /** Waits for work that is done elsewhere, and lends the worker's slot to other tasks meanwhile. */
  abstract idle<Result>(work: Promise<Result>): Promise<Result>;

  abstract inputRequired(question: Content, ...asking: Asking<Asked>): TurnEnding;
  abstract authRequired(instructions: Content, options?: WaitOptions): TurnEnding;
  /** Completes the task with a status message. */
  abstract complete(message?: Content): TurnEnding;
  abstract fail(reason: Content): TurnEnding;
  abstract reject(reason: Content): TurnEnding;
  /** Answers with a plain Message. A caller who has already been sent the Task gets it as the final status message. */
  abstract reply(content: Content): TurnEnding;
}
