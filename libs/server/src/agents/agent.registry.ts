import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../options/module.options.js';
import { checked } from '../options/schema-types.js';
import { compileSchema } from '../skills/schema.js';
import { SkillExplorer, type DeclaredSkill } from '../skills/skill.explorer.js';
import { Skill } from '../skills/skill.js';
import { skillOptions } from '../skills/skill.options.js';
import { Agent } from './agent.js';

/** The agents of this process, with their skills. */
@Injectable()
export class AgentRegistry {
  readonly defaultAgent: Agent;
  readonly agents: ReadonlyMap<string, Agent>;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly explorer: SkillExplorer,
  ) {
    this.defaultAgent = new Agent(settings.agent);
    this.agents = new Map([[this.defaultAgent.id, this.defaultAgent]]);
  }

  get skills(): Skill[] {
    return [...this.agents.values()].flatMap((agent) => [...agent.skills.values()]);
  }

  /** Throws, naming the class and method, if a skill is declared wrongly. */
  async loadSkills(): Promise<void> {
    for (const declared of this.explorer.explore()) await this.add(declared);
  }

  private async add({ origin, options: given, handler }: DeclaredSkill): Promise<void> {
    const declared = checked(skillOptions, given, `skill options on ${origin}`);
    const agent = declared.agent ? this.agents.get(declared.agent) : this.defaultAgent;
    if (!agent) {
      throw new Error(
        `${origin} names the agent "${declared.agent}". The agents are: ${[...this.agents.keys()].join(', ')}`,
      );
    }
    const input =
      declared.input &&
      (await compileSchema(declared.input).catch((error: Error) => {
        throw new Error(`Invalid input on ${origin}: ${error.message}`, { cause: error });
      }));
    const options = { ...declared, inputModes: declared.inputModes ?? agent.settings.inputModes };
    agent.add(new Skill(agent.id, options, origin, handler, input));
  }
}
