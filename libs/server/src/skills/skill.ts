import { A2aError, acceptsMediaType, mediaTypeOf, textOf, type Message } from '@a2a/protocol';
import { valueOf, type CompiledSchema } from './schema.js';
import type { SkillOptions } from './skill.options.js';
import type { TaskContext } from './task-context.js';

export type SkillHandler = (input: never, task: TaskContext) => unknown;

/** A skill of one agent, checked and ready to run. */
export class Skill {
  constructor(
    readonly agentId: string,
    readonly options: SkillOptions,
    /** Where it is declared, for error messages. */
    readonly origin: string,
    private readonly handler: SkillHandler,
    private readonly input?: CompiledSchema,
  ) {}

  get id(): string {
    return this.options.id;
  }

  get inputSchema(): object | undefined {
    return this.input?.jsonSchema;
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

  /** The method's first argument, from the task's first message. Throws an A2aError if the message has none. */
  inputOf(message: Message): unknown {
    return this.input ? valueOf(message, this.input.check, 'input') : textOf(message);
  }

  invoke(input: unknown, task: TaskContext): unknown {
    return this.handler(input as never, task);
  }
}
