import { SetMetadata } from '@nestjs/common';
import type { SkillOptions } from './skill-options.interface.js';

export const AGENT_SKILL = 'a2a:skill';

/** What this package's decorators write on a method. The second is that of `@AgentTool`. */
export const OWN_METADATA = [AGENT_SKILL, 'a2a:tool'];

/** Offers a provider's method as a skill. It is called with the input and the task's `TaskContext`. */
export function AgentSkill(options: SkillOptions): MethodDecorator {
  return (target, name, descriptor) => {
    if (typeof target !== 'function' && typeof descriptor?.value === 'function') {
      return SetMetadata(AGENT_SKILL, options)(target, name, descriptor);
    }
    // The explorer would never come across it.
    const owner = typeof target === 'function' ? target : target.constructor;
    throw new TypeError(`@AgentSkill is on ${owner.name}.${String(name)}, which is not an instance method`);
  };
}
