import { SetMetadata } from '@nestjs/common';
import type { SkillOptions } from './skill.options.js';

export const AGENT_SKILL = 'a2a:skill';

/** Offers a provider's method as a skill. It is called with the input and the task's `TaskContext`. */
export function AgentSkill(options: SkillOptions): MethodDecorator {
  return SetMetadata(AGENT_SKILL, options);
}
