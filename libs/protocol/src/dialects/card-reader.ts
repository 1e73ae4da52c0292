import { isJsonObject, type JsonObject } from '../json.js';
import type { AgentCard, AgentInterface, SecurityRequirement, SecurityScheme } from '../model/card.js';
import { Fields } from './fields.js';
import { definedFields } from './message-reader.js';

const SCHEME_FIELDS = new Map<unknown, keyof SecurityScheme>([
  ['apiKey', 'apiKeySecurityScheme'],
  ['http', 'httpAuthSecurityScheme'],
  ['oauth2', 'oauth2SecurityScheme'],
  ['openIdConnect', 'openIdConnectSecurityScheme'],
  ['mutualTLS', 'mtlsSecurityScheme'],
]);

/** Reads the card of an agent of any dialect as a 1.0 card. Lists that ProtoJSON leaves out when empty are filled in. */
export function readCard(json: unknown): AgentCard {
  const card = Fields.of(json, { jsonDepth: 200, parts: Infinity, idLength: Infinity });
  const schemes = card.record('securitySchemes');
  const extendedAgentCard = card.boolean('supportsAuthenticatedExtendedCard');
  return definedFields({
    name: card.text('name') ?? card.missing('name'),
    description: card.string('description') ?? '',
    supportedInterfaces: interfacesOf(card),
    provider: card.record('provider') as AgentCard['provider'],
    version: card.string('version') ?? '',
    documentationUrl: card.text('documentationUrl'),
    iconUrl: card.text('iconUrl'),
    capabilities: definedFields({ extendedAgentCard, ...card.record('capabilities') }),
    securitySchemes:
      schemes && Object.fromEntries(Object.entries(schemes).map(([name, scheme]) => [name, schemeOf(scheme)])),
    securityRequirements: requirementsOf(card),
    defaultInputModes: card.strings('defaultInputModes') ?? [],
    defaultOutputModes: card.strings('defaultOutputModes') ?? [],
    skills: card.objects('skills').map((skill) =>
      definedFields({
        id: skill.requiredId('id'),
        name: skill.string('name') ?? '',
        description: skill.string('description') ?? '',
        tags: skill.strings('tags') ?? [],
        examples: skill.strings('examples'),
        inputModes: skill.strings('inputModes'),
        outputModes: skill.strings('outputModes'),
        securityRequirements: requirementsOf(skill),
      }),
    ),
    signatures: card.value('signatures') as AgentCard['signatures'],
  });
}

function interfacesOf(card: Fields): AgentInterface[] {
  const read = (entry: Fields, bindingField: string, defaultVersion: string): AgentInterface =>
    definedFields({
      url: entry.text('url') ?? entry.missing('url'),
      protocolBinding: entry.text(bindingField) ?? 'JSONRPC',
      protocolVersion: entry.text('protocolVersion') ?? defaultVersion,
      tenant: entry.text('tenant'),
    });
  const listed = card.objects('supportedInterfaces').map((entry) => read(entry, 'protocolBinding', '1.0'));
  if (listed.length > 0) return listed;
  const main = read(card, 'preferredTransport', '0.3');
  const others = card.objects('additionalInterfaces').map((entry) => read(entry, 'transport', main.protocolVersion));
  return [
    main,
    ...others.filter(({ url, protocolBinding }) => url !== main.url || protocolBinding !== main.protocolBinding),
  ];
}

function schemeOf(scheme: unknown): SecurityScheme {
  if (!isJsonObject(scheme)) return {};
  const { type, in: location, ...fields } = scheme;
  const field = SCHEME_FIELDS.get(type);
  return field ? { [field]: fields[field] ?? definedFields({ ...fields, location }) } : scheme;
}

function requirementsOf(owner: Fields): SecurityRequirement[] | undefined {
  const given = owner.value('securityRequirements') as SecurityRequirement[] | undefined;
  const old = owner.value('security');
  if (given || !Array.isArray(old)) return given;
  return old.filter(isJsonObject).map((scopes: JsonObject) => ({
    schemes: Object.fromEntries(Object.entries(scopes).map(([name, list]) => [name, { list: list as string[] }])),
  }));
}
