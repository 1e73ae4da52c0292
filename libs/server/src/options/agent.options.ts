import type { Message } from '@a2a/protocol';
import type { Type } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from './caller.js';
import { callable, httpUrl, mediaTypes, text } from './schema-types.js';

export interface RoutingRequest {
  message: Message;
  caller: Caller;
  skills: readonly { id: string; description: string; examples?: string[] }[];
}

/** Returns the id of the skill for a message that names none, or nothing to leave it to the default skill. */
export type SkillRouter = (request: RoutingRequest) => string | undefined | Promise<string | undefined>;

/** What else answers directly below the mount. */
const ROUTE_NAMES = ['rpc', 'ws', 'events', 'message', 'tasks', 'extendedagentcard', 'console', 'metrics'];

export const DEFAULT_AGENT_ID = 'default';

export const agentId = z
  .string()
  .regex(/^[a-z\d][\w-]{0,63}$/i, 'must be 1 to 64 letters, digits, "-" or "_"')
  .refine((id) => !ROUTE_NAMES.includes(id.toLowerCase()), 'is the name of one of the routes');

const extension = z.strictObject({
  uri: z.string().regex(/^[a-z][a-z\d+.-]*:[\x21-\x2b\x2d-\x7e]+$/i, 'must be a URI without commas'),
  description: text.optional(),
  /** Refuses the messages of callers who do not activate it. */
  required: z.boolean().optional(),
  params: z.record(z.string(), z.json()).optional(),
});

export const agentOptions = z.strictObject({
  /** Names the agent in URLs and in storage, so its tasks stay with the id. `default` unless set. */
  id: agentId.optional(),
  name: text,
  description: text,
  version: text.default('1.0.0'),
  provider: z.strictObject({ organization: text, url: httpUrl }).optional(),
  documentationUrl: httpUrl.optional(),
  iconUrl: httpUrl.optional(),
  /** The media types that skills take unless they declare their own. Others are refused. */
  inputModes: mediaTypes.optional(),
  outputModes: mediaTypes.optional(),
  /** The protocol extensions that callers may activate. A skill finds the active ones in `task.extensions`. */
  extensions: z.array(extension).default([]),
  router: callable<SkillRouter>().optional(),
  /** The skills of these modules, and of those that they import, join this agent unless they name one. */
  include: z.array(callable<Type>()).optional(),
});

/** An agent other than the default one. */
export const namedAgentOptions = agentOptions.extend({ id: agentId });

export type AgentOptions = z.input<typeof agentOptions>;
export type AgentSettings = z.output<typeof agentOptions>;
