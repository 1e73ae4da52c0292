import type { Type } from '@nestjs/common';
import { z } from 'zod';
import type { SkillRouter } from './interfaces/agent-options.interface.js';
import { callable, httpUrl, mediaTypes, text } from './schema-types.js';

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
  required: z.boolean().optional(),
  params: z.record(z.string(), z.json()).optional(),
});

export const agentOptions = z.strictObject({
  id: agentId.optional(),
  name: text,
  description: text,
  version: text.default('1.0.0'),
  provider: z.strictObject({ organization: text, url: httpUrl }).optional(),
  documentationUrl: httpUrl.optional(),
  iconUrl: httpUrl.optional(),
  inputModes: mediaTypes.optional(),
  outputModes: mediaTypes.optional(),
  extensions: z.array(extension).default([]),
  router: callable<SkillRouter>().optional(),
  include: z.array(callable<Type>()).optional(),
});

export const namedAgentOptions = agentOptions.extend({ id: agentId });

export type AgentSettings = z.output<typeof agentOptions>;
