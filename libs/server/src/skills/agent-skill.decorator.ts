import { SetMetadata } from '@nestjs/common';
import type { DefaultInput, FirstArgument } from './input/schema-values.js';
import type { Schema } from './input/schema.js';
import type { SkillOptions } from './skill-options.interface.js';

export const AGENT_SKILL = 'a2a:skill';

/** What this package's decorators write on a method. The second is that of `@AgentTool`. */
export const OWN_METADATA = [AGENT_SKILL, 'a2a:tool'];

/** Decorates only a method whose first parameter takes `Input`. */
export interface SkillDecorator<Input> {
  (target: object, name: string | symbol, descriptor: { value?: (input: Input, task: never) => unknown }): void;
  /** Never called. Only with a second signature does TypeScript take this for a `MethodDecorator` too. */
  (...unused: [never, never, never, never]): void;
}

/**
 * Offers a provider's method as a skill. It is called with the input and the task's `TaskContext`. The input is what
 * the `input` option gives, or without one the message's text. If pipes make something else of it, state its type:
 * `@AgentSkill<Invoice>({ ... })`.
 */
export function AgentSkill<Piped = never, Input extends Schema | undefined = DefaultInput<Piped>>(
  options: SkillOptions<Input>,
): SkillDecorator<FirstArgument<NoInfer<Piped>, Input>> {
  return (target: object, name: string | symbol, descriptor: PropertyDescriptor) => {
    if (typeof target !== 'function' && typeof descriptor?.value === 'function') {
      return SetMetadata(AGENT_SKILL, options)(target, name, descriptor);
    }
    // The explorer would never come across it.
    const owner = typeof target === 'function' ? target : target.constructor;
    throw new TypeError(`@AgentSkill is on ${owner.name}.${String(name)}, which is not an instance method`);
  };
}
