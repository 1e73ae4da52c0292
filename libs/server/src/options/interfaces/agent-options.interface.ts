import type { Message } from '@a2a/protocol';
import type { Type } from '@nestjs/common';
import type { Caller } from '../caller.js';

type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export interface RoutingRequest {
  message: Message;
  caller: Caller;
  skills: readonly { id: string; description: string; examples?: string[] }[];
}

/** Returns the id of the skill for a message that names none, or nothing to leave it to the default skill. */
export type SkillRouter = (request: RoutingRequest) => string | undefined | Promise<string | undefined>;

export interface AgentOptions {
  /** Names the agent in URLs and in storage. Its tasks stay with the id, so changing it hides them. @default 'default' */
  id?: string;
  /** What the card calls the agent. */
  name: string;
  /** Tells callers and their models what the agent does. */
  description: string;
  /** Your agent's own version, for the card. @default '1.0.0' */
  version?: string;
  /** Who runs the agent, for the card. @default none */
  provider?: AgentProviderOptions;
  /** Where the agent is documented, for the card. @default none */
  documentationUrl?: string;
  /** The agent's icon, for the card. @default none */
  iconUrl?: string;
  /** The media types that skills take unless they declare their own. Others are refused. @default any */
  inputModes?: string[];
  /** The media types that skills produce, for the card. @default text and JSON */
  outputModes?: string[];
  /** The protocol extensions that callers may activate. A skill finds the active ones in `task.extensions`. @default [] */
  extensions?: ExtensionOptions[];
  /** Chooses the skill for a message that names none. @default none, so the default skill takes it */
  router?: SkillRouter;
  /** The skills of these modules, and of those that they import, join this agent unless they name one. @default none */
  include?: Type[];
}

/** An agent other than the default one. */
export interface NamedAgentOptions extends AgentOptions {
  /** Names the agent in storage, and in its URL: `<path>/<id>`. Its tasks stay with the id. */
  id: string;
}

export interface AgentProviderOptions {
  /** The organization's name. */
  organization: string;
  /** Its website. */
  url: string;
}

export interface ExtensionOptions {
  /** What callers activate the extension by. */
  uri: string;
  /** How the agent uses it, for the card. @default none */
  description?: string;
  /** Refuses the messages of callers who do not activate it. @default false */
  required?: boolean;
  /** The extension's own settings, for the card. @default none */
  params?: Record<string, Json>;
}
