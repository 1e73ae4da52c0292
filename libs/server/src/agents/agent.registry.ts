import { A2aError } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import type { AgentSettings } from '../options/agent.options.js';
import { checked } from '../options/schema-types.js';
import { compileSchema } from '../skills/input/schema.js';
import { SkillExplorer, type DeclaredSkill } from '../skills/skill.explorer.js';
import { Skill } from '../skills/skill.js';
import { skillOptions } from '../skills/skill.options.js';
import { AgentDefinitions } from './agent-definitions.js';
import { Agent } from './agent.js';
import { AgentsSettings } from './agents.settings.js';

/** The agents of this process, with their skills. */
@Injectable()
export class AgentRegistry {
  readonly defaultAgent: Agent;
  private readonly byId = new Map<string, Agent>();

  constructor(
    settings: AgentsSettings,
    private readonly explorer: SkillExplorer,
    private readonly discovery: DiscoveryService,
  ) {
    this.defaultAgent = this.addAgent(settings.agent);
    for (const agent of settings.agents) this.addAgent(agent);
    this.loadFeatureAgents();
  }

  get agents(): ReadonlyMap<string, Agent> {
    return this.byId;
  }

  get ids(): string[] {
    return [...this.byId.keys()];
  }

  get skills(): Skill[] {
    return [...this.agents.values()].flatMap((agent) => [...agent.skills.values()]);
  }

  /** The agent that a request is for: the one in its path, else its `tenant`, else the default one. */
  select(addressed: Agent | undefined, tenant: string | undefined): Agent {
    if (tenant === undefined) return addressed ?? this.defaultAgent;
    const agent = this.byId.get(tenant);
    if (!agent) throw A2aError.invalidField('tenant', 'is not an agent of this service');
    if (addressed && addressed !== agent) throw A2aError.invalidField('tenant', 'is not the agent at this URL');
    return agent;
  }

  /** Adds those that are not known yet. One that a factory declares is there only once all providers have been made. */
  loadFeatureAgents(): void {
    for (const { instance } of this.discovery.getProviders()) {
      if (!(instance instanceof AgentDefinitions)) continue;
      for (const agent of instance.agents) if (this.byId.get(agent.id)?.settings !== agent) this.addAgent(agent);
    }
  }

  /** Throws, naming the class and method, if a skill is declared wrongly. */
  async loadSkills(): Promise<void> {
    this.loadFeatureAgents();
    const agents = [...this.byId.values()];
    const included = agents.map(({ settings }) => this.explorer.modulesUnder(settings.include ?? []));
    for (const skill of this.explorer.explore()) {
      const owners = agents.filter((_agent, index) => included[index].has(skill.module));
      await this.add(skill, owners.length > 0 ? owners : [this.defaultAgent]);
    }
  }

  private addAgent(settings: AgentSettings): Agent {
    const agent = new Agent(settings);
    // Express routes without regard to case.
    const twin = [...this.byId.values()].find(({ id }) => id.toLowerCase() === agent.id.toLowerCase());
    if (twin)
      throw new Error(`The agents "${twin.settings.name}" and "${settings.name}" both have the id "${twin.id}"`);
    this.byId.set(agent.id, agent);
    return agent;
  }

  private async add(
    { origin, options: given, handler, serializerOptions }: DeclaredSkill,
    owners: Agent[],
  ): Promise<void> {
    const declared = checked(skillOptions, given, `skill options on ${origin}`);
    const named = declared.agent === undefined ? undefined : this.agents.get(declared.agent);
    if (declared.agent && !named) {
      throw new Error(
        `${origin} names the agent "${declared.agent}". The agents are: ${[...this.agents.keys()].join(', ')}`,
      );
    }
    const input =
      declared.input &&
      (await compileSchema(declared.input).catch((error: Error) => {
        throw new Error(`Invalid input on ${origin}: ${error.message}`, { cause: error });
      }));
    for (const agent of named ? [named] : owners) {
      const options = { ...declared, inputModes: declared.inputModes ?? agent.settings.inputModes };
      agent.add(new Skill(agent.id, options, origin, handler, serializerOptions, input));
    }
  }
}
