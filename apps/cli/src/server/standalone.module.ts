import { Module, type DynamicModule, type Provider } from '@nestjs/common';
import { A2aHealthController, A2aModule, parts, SkillDefinition, type AgentOptions } from 'nest-a2a';
import { llmRouter, llmSkill } from 'nest-a2a/ai';
import { A2aClientModule } from 'nest-a2a/client';
import { llmSkillsOf, routerOf } from '../config/agent-skills.js';
import { cardFields, pick, type AgentConfig, type Config } from '../config/config.schema.js';
import type { ServerOptions } from './module-options.js';
import { loadUserModule } from './user-module.js';

/** The application that a config describes. */
@Module({ controllers: [A2aHealthController] })
export class StandaloneModule {
  static async of(config: Config, options: ServerOptions): Promise<DynamicModule> {
    const entries = Object.entries(config.agents);
    const modules = await Promise.all(entries.map(([id, agent]) => agentModuleOf(id, agent)));
    const agents = entries.map(([id, agent], index) => ({
      ...agentOptionsOf(id, agent),
      include: [modules[index].module],
    }));
    const agent = agents.find(({ id }) => id === config.defaultAgent) ?? agents[0];
    const a2a = A2aModule.forRoot({ ...options, agent, agents: agents.filter((other) => other !== agent) });
    const remote = config.remoteAgents && A2aClientModule.forRoot({ agents: config.remoteAgents });
    return { module: StandaloneModule, imports: [a2a, ...(remote ? [remote] : []), ...modules] };
  }
}

function agentOptionsOf(id: string, agent: AgentConfig): AgentOptions & { id: string } {
  const router = routerOf(agent);
  return { name: id, ...pick(agent, cardFields), id, router: router && llmRouter(router) };
}

/** A module for each agent, by which its skills are told from the others'. */
async function agentModuleOf(id: string, agent: AgentConfig): Promise<DynamicModule> {
  const { imports = [], providers = [] } = agent.module ? await loadUserModule(agent.module) : {};
  const module = Object.defineProperty(class {}, 'name', { value: `Agent ${id}` });
  const declared = [...llmSkillsOf(agent).map(llmSkill), ...(agent.echo ? [echoSkill()] : [])];
  return { module, imports, providers: [...declared, ...providers] };
}

function echoSkill(): Provider {
  const options = { id: 'echo', description: 'Returns what it is sent' };
  return { provide: 'echo', useValue: new SkillDefinition(options, (_text, task) => parts(...task.message.parts)) };
}
