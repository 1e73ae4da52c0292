import { A2aError, type Metadata, type SendMessageRequest } from '@a2a/protocol';
import type { Caller } from '../auth/caller.js';
import type { AgentSettings } from '../options/agent.options.js';
import type { Skill } from '../skills/skill.js';

export class Agent {
  readonly skills = new Map<string, Skill>();
  private defaultSkill?: Skill;

  constructor(readonly settings: AgentSettings) {}

  get id(): string {
    return this.settings.id;
  }

  add(skill: Skill): void {
    const twin = this.skills.get(skill.id);
    if (twin) throw new Error(`${twin.origin} and ${skill.origin} both declare the skill "${skill.id}"`);
    if (skill.options.default && this.defaultSkill) {
      throw new Error(`${this.defaultSkill.origin} and ${skill.origin} are both declared as the default skill`);
    }
    if (skill.options.default) this.defaultSkill = skill;
    this.skills.set(skill.id, skill);
  }

  /** The skill for a new task: the one that the request names, else the router's, else the default or only one. */
  async route({ message, metadata }: SendMessageRequest, caller: Caller): Promise<Skill> {
    const id =
      skillIdIn(message.metadata) ??
      skillIdIn(metadata) ??
      (await this.settings.router?.({ message, caller, skills: [...this.skills.values()].map((s) => s.options) }));
    const only = this.skills.size === 1 ? [...this.skills.values()][0] : undefined;
    const skill = id === undefined || id === null ? (this.defaultSkill ?? only) : this.skills.get(id as string);
    if (skill) return skill;
    const problem =
      id === undefined ? 'is required' : `${JSON.stringify(id).slice(0, 130)} is not a skill of this agent`;
    const choices = [...this.skills.keys()].join(', ') || 'none';
    throw A2aError.invalidField('message.metadata.skillId', `${problem}. The skills are: ${choices}`);
  }
}

function skillIdIn(metadata: Metadata | undefined): unknown {
  const id = metadata?.skillId ?? metadata?.skill_id;
  return id === null || id === '' ? undefined : id;
}
