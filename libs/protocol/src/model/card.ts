import type { Metadata } from './message.js';

export interface AgentInterface {
  url: string;
  protocolBinding: string;
  protocolVersion: string;
  tenant?: string;
}

export interface AgentExtension {
  uri: string;
  description?: string;
  required?: boolean;
  params?: Metadata;
}

export interface AgentCapabilities {
  streaming?: boolean;
  pushNotifications?: boolean;
  extensions?: AgentExtension[];
  extendedAgentCard?: boolean;
}

/** Exactly one field is set. */
export interface SecurityScheme {
  apiKeySecurityScheme?: { description?: string; location: string; name: string };
  httpAuthSecurityScheme?: { description?: string; scheme: string; bearerFormat?: string };
  oauth2SecurityScheme?: { description?: string; flows: Metadata; oauth2MetadataUrl?: string };
  openIdConnectSecurityScheme?: { description?: string; openIdConnectUrl: string };
  mtlsSecurityScheme?: { description?: string };
}

export interface SecurityRequirement {
  schemes: Record<string, { list: string[] }>;
}

/** A skill as a card lists it. */
export interface CardSkill {
  id: string;
  name: string;
  description: string;
  tags: string[];
  examples?: string[];
  inputModes?: string[];
  outputModes?: string[];
  securityRequirements?: SecurityRequirement[];
}

export interface AgentCard {
  name: string;
  description: string;
  supportedInterfaces: AgentInterface[];
  provider?: { organization: string; url: string };
  version: string;
  documentationUrl?: string;
  iconUrl?: string;
  capabilities: AgentCapabilities;
  securitySchemes?: Record<string, SecurityScheme>;
  securityRequirements?: SecurityRequirement[];
  defaultInputModes: string[];
  defaultOutputModes: string[];
  skills: CardSkill[];
  signatures?: { protected: string; signature: string; header?: Metadata }[];
}

/** The card extension whose params map skill ids to the JSON Schemas of their input. */
export const INPUT_SCHEMAS_EXTENSION = 'urn:nest-a2a:input-schemas:v1';

/** The card extension whose param `issuer` is the `iss` of the agent's notifications, where that is not its URL. */
export const ISSUER_EXTENSION = 'urn:nest-a2a:notification-issuer:v1';

/** With its id, the issuer of an agent that has not been told its URL. It is unique only among those that share keys. */
export const AGENT_URN = 'urn:nest-a2a:agent:';
