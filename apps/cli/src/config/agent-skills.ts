import type { LlmRouterOptions, LlmSkillOptions } from 'nest-a2a/ai';
import { inheritedFields, pick, type AgentConfig } from './config.schema.js';

/** An agent's model-backed skills, each with what it inherits. */
export function llmSkillsOf(agent: AgentConfig): LlmSkillOptions[] {
  const inherited = pick(agent, inheritedFields);
  const implied: AgentConfig['skills'] =
    Object.keys(inherited).length > 0 ? { chat: { description: agent.description } } : {};
  const skills = Object.entries(agent.skills ?? implied);
  // A module may well have a default of its own.
  const hasDefault = agent.module !== undefined || skills.some(([, skill]) => skill.default);
  return skills.map(([id, skill], index) => {
    return { ...inherited, default: !hasDefault && index === 0, ...pick(skill, skill), id } as LlmSkillOptions;
  });
}

export function routerOf({ router, model }: AgentConfig): LlmRouterOptions | undefined {
  return router ? ({ model, ...(router !== true && pick(router, router)) } as LlmRouterOptions) : undefined;
}
