import { llmRouterOptions, llmSkillOptions } from '@a2a/ai';
import { mistakesIn, type Mistake } from '@a2a/server';
import { optionsFromEnvironment } from 'nest-a2a';
import type { LlmSkillOptions } from 'nest-a2a/ai';
import { llmSkillsOf, routerOf } from './agent-skills.js';
import { configSchema, type AgentConfig, type Config } from './config.schema.js';

export function mistakesInShape(value: unknown): Mistake[] {
  return mistakesIn(configSchema, value);
}

/** The rules that span several keys, for a config whose every key is right by itself. */
export function mistakesInWhole({ auth, defaultAgent, agents, remoteAgents = {} }: Config): Mistake[] {
  const mistakes = Object.entries(agents).flatMap(([id, agent]) =>
    under(['agents', id], mistakesInAgent(agent, Object.keys(remoteAgents))),
  );
  if (!auth && !optionsFromEnvironment().auth) {
    mistakes.push({ path: ['auth'], message: 'is required: anonymous, { bearer }, { apiKeys } or { jwt }' });
  }
  if (defaultAgent !== undefined && !Object.hasOwn(agents, defaultAgent)) {
    mistakes.push({ path: ['defaultAgent'], message: `must be one of ${Object.keys(agents).join(', ')}` });
  }
  return mistakes;
}

function mistakesInAgent(agent: AgentConfig, remoteNames: string[]): Mistake[] {
  const [skills, router] = [llmSkillsOf(agent), routerOf(agent)];
  if (skills.length === 0 && !agent.module && !agent.echo) {
    return [{ path: [], message: 'has no skill. Give it a model, skills, a module or echo: true' }];
  }
  const inSkills = skills.flatMap((skill) =>
    mistakesInSkill(skill, remoteNames).flatMap((mistake) => {
      const own = agent.skills?.[skill.id];
      const isInherited = !own || (!(mistake.path[0] in own) && mistake.path[0] in agent);
      return under(isInherited ? [] : ['skills', skill.id], [mistake]);
    }),
  );
  const laterDefaults = skills.filter((skill) => skill.default).slice(1);
  return [
    ...inSkills,
    ...laterDefaults.map(({ id }) => ({ path: ['skills', id, 'default'], message: 'is set on an earlier skill too' })),
    ...under(['router'], router ? mistakesIn(llmRouterOptions, router) : []),
  ];
}

function mistakesInSkill(skill: LlmSkillOptions, remoteNames: string[]): Mistake[] {
  const unknown = (skill.remoteAgents ?? []).flatMap((name, index) =>
    remoteNames.includes(name)
      ? []
      : { path: ['remoteAgents', index], message: 'is not in the top-level remoteAgents' },
  );
  return [...mistakesIn(llmSkillOptions, skill), ...unknown];
}

function under(base: string[], mistakes: Mistake[]): Mistake[] {
  return mistakes.map(({ path, message }) => ({ path: [...base, ...path], message }));
}
