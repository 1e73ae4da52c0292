import type { AgentCard, SecurityRequirement, SecurityScheme } from '../../model/card.js';

const mapValues = <T, U>(record: Record<string, T>, map: (value: T) => U): Record<string, U> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));

function schemeFields(scheme: SecurityScheme): object {
  if (scheme.apiKeySecurityScheme) {
    const { location, ...rest } = scheme.apiKeySecurityScheme;
    return { type: 'apiKey', in: location, ...rest };
  }
  if (scheme.httpAuthSecurityScheme) return { type: 'http', ...scheme.httpAuthSecurityScheme };
  if (scheme.oauth2SecurityScheme) return { type: 'oauth2', ...scheme.oauth2SecurityScheme };
  if (scheme.openIdConnectSecurityScheme) return { type: 'openIdConnect', ...scheme.openIdConnectSecurityScheme };
  return { type: 'mutualTLS', ...scheme.mtlsSecurityScheme };
}

function securityOf(requirements: SecurityRequirement[] | undefined): object[] | undefined {
  return requirements?.map(({ schemes }) => mapValues(schemes, ({ list }) => list));
}

/** Adds the 0.3 fields to a 1.0 card, so that readers of either version find their own. */
export function writeCard(card: AgentCard): object {
  const interfaces = card.supportedInterfaces
    .filter(({ protocolVersion }) => protocolVersion === '0.3')
    .map(({ url, protocolBinding }) => ({ url, transport: protocolBinding }));
  return {
    ...card,
    protocolVersion: '0.3.0',
    url: interfaces[0].url,
    preferredTransport: interfaces[0].transport,
    additionalInterfaces: interfaces,
    supportsAuthenticatedExtendedCard: card.capabilities.extendedAgentCard,
    securitySchemes:
      card.securitySchemes && mapValues(card.securitySchemes, (scheme) => ({ ...scheme, ...schemeFields(scheme) })),
    security: securityOf(card.securityRequirements),
    skills: card.skills.map((skill) => ({ ...skill, security: securityOf(skill.securityRequirements) })),
  };
}
