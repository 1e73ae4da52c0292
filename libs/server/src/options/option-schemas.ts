import { agentOptions } from './agent.options.js';
import { moduleOptions } from './module.options.js';
import { mistakesIn } from './schema-types.js';

/** The options as Zod schemas, for a program that reads them from a file of its own. */
export const optionSchemas = { module: moduleOptions, agent: agentOptions, mistakesIn };
