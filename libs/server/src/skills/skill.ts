import { A2aError, acceptsMediaType, mediaTypeOf, textOf, type Message } from '@a2a/protocol';
import type { Caller } from '../options/caller.js';
import { EnhancedMethod } from './enhancers/enhanced-method.js';
import { skillRequestOf, type NativeExchange, type SkillRequest } from './enhancers/skill-request.js';
import type { CompiledSchema } from './input/compiled-schema.js';
import { dtoClassesIn, valueOf } from './input/schema.js';
import type { SkillOptions } from './skill-options.interface.js';
import type { TaskContext } from './task-context.js';
import type { SerializerOptions } from './values/sent-value.js';
import { decodeInput, encodeInput, type InputForm } from './values/stored-input.js';

export type SkillHandler = (input: never, task: TaskContext) => unknown;

/** The method's first argument, and how it is stored unless later runs are to read it from the message again. */
export interface SkillInput {
  value: unknown;
  stored?: string;
}

/** A skill of one agent, checked and ready to run. */
export class Skill {
  private inputForm?: Promise<InputForm>;

  constructor(
    readonly agentId: string,
    readonly options: SkillOptions,
    /** Where it is declared, for error messages. */
    readonly origin: string,
    private readonly handler: SkillHandler | EnhancedMethod,
    readonly serializerOptions: SerializerOptions,
    private readonly input?: CompiledSchema,
  ) {}

  get id(): string {
    return this.options.id;
  }

  get inputSchema(): object | undefined {
    return this.input?.jsonSchema;
  }

  /** Whether a schema, a guard or a pipe of the app's may run before a task exists. */
  get screensMessages(): boolean {
    return this.input !== undefined || this.handler instanceof EnhancedMethod;
  }

  /** If not, its input is simply the first message's text. */
  get checksInput(): boolean {
    return this.input !== undefined || this.piping !== undefined;
  }

  existsFor(caller: Caller): boolean {
    return !this.options.hidden || (caller.kind !== 'anonymous' && !this.scopeLackedBy(caller));
  }

  assertTakesMediaOf(message: Message): void {
    const { inputModes } = this.options;
    if (!inputModes) return;
    for (const mediaType of message.parts.map(mediaTypeOf)) {
      if (mediaType === undefined || acceptsMediaType(inputModes, mediaType)) continue;
      const refusal = `The skill "${this.id}" takes ${inputModes.join(', ')}, and not ${mediaType.slice(0, 100)}`;
      throw new A2aError('CONTENT_TYPE_NOT_SUPPORTED', refusal);
    }
  }

  /** Throws unless the caller may begin a turn, as the host always may. Gives the request that its enhancers share. */
  async admit(caller: Caller, message: Message, native?: NativeExchange): Promise<SkillRequest | undefined> {
    const lacking = this.scopeLackedBy(caller);
    if (lacking) throw new A2aError('PERMISSION_DENIED', `The skill "${this.id}" needs the scope ${lacking}`);
    if (!(this.handler instanceof EnhancedMethod)) return undefined;
    const request = skillRequestOf(caller, message, native?.request);
    if (caller.kind !== 'host') await this.handler.guard(request, native?.response);
    return request;
  }

  /** Checks a task's first message with the schema and then the pipes, and throws if it holds no input. */
  async inputOf(message: Pick<Message, 'parts'>, request: SkillRequest | undefined): Promise<SkillInput> {
    const value = await this.valueIn(message);
    if (!this.checksInput) return { value };
    const form = await this.formOfInput();
    if (!this.piping) return { value, stored: encodeInput(value, form) };
    const stored = encodeInput(await this.piping.pipe(value, request!), form)!;
    return { value: decodeInput(stored, form), stored };
  }

  async restoreInput(stored: string): Promise<unknown> {
    return decodeInput(stored, await this.formOfInput());
  }

  valueIn(message: Pick<Message, 'parts'>): unknown {
    return this.input ? valueOf(message, this.input.check, 'input') : textOf(message);
  }

  invoke(input: unknown, task: TaskContext, request?: SkillRequest): unknown {
    if (!(this.handler instanceof EnhancedMethod)) return this.handler(input as never, task);
    return this.handler.invoke(input, task, request ?? skillRequestOf(task.caller, task.message));
  }

  private get piping(): EnhancedMethod | undefined {
    return this.handler instanceof EnhancedMethod && this.handler.hasPipes ? this.handler : undefined;
  }

  private scopeLackedBy({ kind, scopes }: Caller): string | undefined {
    return kind === 'host' ? undefined : this.options.scopes?.find((scope) => !scopes.includes(scope));
  }

  private formOfInput(): Promise<InputForm> {
    const piped = this.piping && { type: this.piping.inputType };
    return (this.inputForm ??= dtoClassesIn({ input: this.options.input, parameter: piped?.type }).then((classes) => ({
      classes,
      piped,
      options: this.serializerOptions,
    })));
  }
}
