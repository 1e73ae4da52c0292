import type { SkillOptions } from './skill-options.interface.js';
import type { TaskContext } from './task-context.js';

/** A skill without a decorated method. Any provider whose value is one of these, or a list of them, is discovered. */
export class SkillDefinition<Input = never> {
  constructor(
    readonly options: SkillOptions,
    readonly handler: (input: Input, task: TaskContext) => unknown,
  ) {}
}
