import { A2aError, type Metadata, type SendMessageRequest } from '@a2a/protocol';
import { DEFAULT_AGENT_ID, type AgentSettings } from '../options/agent.options.js';
import type { Caller } from '../options/caller.js';
import type { Skill } from '../skills/skill.js';

export class Agent {
  readonly skills = new Map<string, Skill>();
  /** Whether code of the app's may run for a first message before its task exists. */
  screensMessages: boolean;
  private defaultSkill?: Skill;

  constructor(readonly settings: AgentSettings) {
    this.screensMessages = settings.router !== undefined;
  }

  get id(): string {
    return this.settings.id ?? DEFAULT_AGENT_ID;
  }

  add(skill: Skill): void {
    const twin = this.skills.get(skill.id);
    if (twin) throw new Error(`${twin.origin} and ${skill.origin} both declare the skill "${skill.id}"`);
    if (skill.options.default && this.defaultSkill) {
      throw new Error(`${this.defaultSkill.origin} and ${skill.origin} are both declared as the default skill`);
    }
    if (skill.options.default) this.defaultSkill = skill;
    this.skills.set(skill.id, skill);
    this.screensMessages ||= skill.screensMessages;
  }

  skillsFor(caller: Caller): Skill[] {
    return [...this.skills.values()].filter((skill) => skill.existsFor(caller));
  }

  /** Those of the requested extensions that the agent declares. Others are ignored, as the specification says. */
  activate(requested: string[] | undefined): string[] | undefined {
    const active = requested && this.settings.extensions.filter(({ uri }) => requested.includes(uri));
    return active?.length ? active.map(({ uri }) => uri) : undefined;
  }

  assertRequiredExtensions(active: string[] | undefined): void {
    for (const { uri, required } of this.settings.extensions) {
      if (!required || active?.includes(uri)) continue;
      const message = `This agent needs the extension ${uri}. Name it in the A2A-Extensions header`;
      throw new A2aError('EXTENSION_SUPPORT_REQUIRED', message, { metadata: { uri } });
    }
  }

  /** The skill for a new task: the one that the request names, else the router's, else the default or only one. */
  async route({ message, metadata }: SendMessageRequest, caller: Caller): Promise<Skill> {
    const id =
      skillIdIn(message.metadata) ??
      skillIdIn(metadata) ??
      (await this.settings.router?.({ message, caller, skills: this.skillsFor(caller).map((s) => s.options) })) ??
      undefined;
    const skill = id === undefined ? this.fallbackFor(caller) : this.skills.get(id as string);
    if (skill?.existsFor(caller)) return skill;
    const problem =
      id === undefined ? 'is required' : `${JSON.stringify(id).slice(0, 130)} is not a skill of this agent`;
    const choices =
      this.skillsFor(caller)
        .map((each) => each.id)
        .join(', ') || 'none';
    throw A2aError.invalidField('message.metadata.skillId', `${problem}. The skills are: ${choices}`);
  }

  private fallbackFor(caller: Caller): Skill | undefined {
    if (this.defaultSkill?.existsFor(caller)) return this.defaultSkill;
    const [only, another] = this.skillsFor(caller);
    return another ? undefined : only;
  }
}

function skillIdIn(metadata: Metadata | undefined): unknown {
  const id = metadata?.skillId ?? metadata?.skill_id;
  return id === null || id === '' ? undefined : id;
}
