import type { DefaultInput, FirstArgument } from './input/schema-values.js';
import type { Schema } from './input/schema.js';
import type { SkillOptions } from './skill-options.interface.js';
import type { TaskContext } from './task-context.js';

/**
 * A skill without a decorated method. Any provider whose value is one of these, or a list of them, is discovered. The
 * handler's first argument is typed by `input`, unless a type argument states it.
 */
export class SkillDefinition<
  Stated = never,
  Input extends Schema | undefined = DefaultInput<Stated>,
  State extends object = Record<string, unknown>,
  Asked extends Schema = Schema,
> {
  readonly options: SkillOptions;
  readonly handler: (input: Stated, task: TaskContext) => unknown;

  constructor(
    options: SkillOptions<Input>,
    handler: (input: FirstArgument<NoInfer<Stated>, Input>, task: TaskContext<State, Asked>) => unknown,
  ) {
    this.options = options;
    this.handler = handler as typeof this.handler;
  }
}
