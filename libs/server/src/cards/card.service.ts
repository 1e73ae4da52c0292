import {
  A2aError,
  DIALECTS,
  INPUT_SCHEMAS_EXTENSION,
  ISSUER_EXTENSION,
  type AgentCard,
  type AgentExtension,
  type CardSkill,
} from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/agent.js';
import { issuerOf } from '../agents/issuer.js';
import { Authenticator } from '../auth/authenticator.js';
import { ANONYMOUS } from '../auth/caller.js';
import type { Call } from '../engine/call.js';
import type { Caller } from '../options/caller.js';
import type { Skill } from '../skills/skill.js';
import { AgentInterfaces } from './agent-interfaces.js';
import { CardSigner } from './card.signer.js';
import { CardSettings } from './cards.settings.js';

const TEXT_AND_DATA = ['text/plain', 'application/json'];
const SCHEME_NAME = 'default';

/** Describes an agent from its options and its skills. */
@Injectable()
export class CardService {
  constructor(
    private readonly settings: CardSettings,
    private readonly authenticator: Authenticator,
    private readonly interfaces: AgentInterfaces,
    private readonly signer: CardSigner,
  ) {}

  /** Pure 1.0 for a reader who asks for that, and otherwise with the fields that older readers look for too. */
  async publicCard(agent: Agent, mountUrl: string, requestedVersion?: string): Promise<AgentCard> {
    const card = await this.signer.sign(this.cardOf(agent, ANONYMOUS, mountUrl), mountUrl);
    if (requestedVersion?.startsWith('1.')) return card;
    return this.settings.versions.reduce(
      (written, version) => (DIALECTS[version].write.extendedCard?.(written) as AgentCard) ?? written,
      card,
    );
  }

  /** The public card, with the hidden skills that this caller may use. */
  extendedCard(call: Call): Promise<AgentCard> {
    if (!this.hasExtendedCard(call.agent))
      throw new A2aError('UNSUPPORTED_OPERATION', 'This agent has no extended card');
    const mountUrl = call.publicUrl?.();
    return this.signer.sign(this.cardOf(call.agent, call.caller, mountUrl), mountUrl);
  }

  private hasExtendedCard({ skills }: Agent): boolean {
    return this.authenticator.scheme !== undefined && [...skills.values()].some(({ options }) => options.hidden);
  }

  /** With `publicUrl`, the issuer is the URL that the card gives anyway. */
  private issuerExtensions({ id }: Agent): AgentExtension[] {
    if (this.settings.publicUrl || !this.settings.push.isEnabled) return [];
    const description = 'The iss claim in the signatures of push notifications';
    return [{ uri: ISSUER_EXTENSION, description, params: { issuer: issuerOf(id, this.settings) } }];
  }

  private cardOf(agent: Agent, reader: Caller, mountUrl: string | undefined): AgentCard {
    const { settings } = agent;
    const skills = agent.skillsFor(reader);
    const extensions = [...settings.extensions, ...schemaExtensions(skills), ...this.issuerExtensions(agent)];
    const { name, description, version, provider, documentationUrl, iconUrl, inputModes, outputModes } = settings;
    const { scheme } = this.authenticator;
    return {
      name,
      description,
      version,
      provider,
      documentationUrl,
      iconUrl,
      supportedInterfaces: this.interfaces.of(agent, mountUrl),
      capabilities: {
        streaming: true,
        pushNotifications: this.settings.push.isEnabled,
        extensions: extensions.length > 0 ? extensions : undefined,
        extendedAgentCard: this.hasExtendedCard(agent) || undefined,
      },
      securitySchemes: scheme && { [SCHEME_NAME]: scheme },
      securityRequirements: scheme && [{ schemes: { [SCHEME_NAME]: { list: [] } } }],
      defaultInputModes: inputModes ?? TEXT_AND_DATA,
      defaultOutputModes: outputModes ?? TEXT_AND_DATA,
      skills: skills.map((skill) => cardSkillOf(skill, scheme !== undefined)),
    };
  }
}

function cardSkillOf({ options }: Skill, hasScheme: boolean): CardSkill {
  const { id, name = id, description, tags, examples, inputModes, outputModes, scopes } = options;
  const securityRequirements = hasScheme && scopes ? [{ schemes: { [SCHEME_NAME]: { list: scopes } } }] : undefined;
  // The specification requires at least one tag.
  return {
    id,
    name,
    description,
    tags: tags?.length ? tags : [id],
    examples,
    inputModes,
    outputModes,
    securityRequirements,
  };
}

/** A skill has no field for a schema, and typed clients drop or refuse fields that they do not know. */
function schemaExtensions(skills: Skill[]): AgentExtension[] {
  const schemas = skills.filter((skill) => skill.inputSchema).map((skill) => [skill.id, skill.inputSchema]);
  if (schemas.length === 0) return [];
  const description = 'The JSON Schema of the input that each skill takes as a data part, by skill id';
  return [{ uri: INPUT_SCHEMAS_EXTENSION, description, params: Object.fromEntries(schemas) as Record<string, object> }];
}
