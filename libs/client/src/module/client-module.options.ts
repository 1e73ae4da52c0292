import { z } from 'zod';
import type { A2aClientOptions } from '../client.options.js';

export interface A2aClientModuleOptions {
  /** Each agent's URL or options, by its name. */
  agents: Record<string, string | Omit<A2aClientOptions, 'name'>>;
  /** Applied to every agent that does not say otherwise. Credentials belong to one agent, and so have no default. */
  defaults?: Omit<A2aClientOptions, 'name' | 'url' | 'endpoint' | 'auth'>;
}

export const CLIENT_OPTIONS = Symbol('A2aClientModule options');

const text = z.string().min(1);
const url = z.url({ protocol: /^https?$/ });
const ms = z.union([z.number().nonnegative(), z.literal(Infinity)]).optional();
const callback = z.custom((value) => typeof value === 'function', 'must be a function');

const shared = z.strictObject({
  headers: z.record(text, z.string()).optional(),
  version: z.enum(['1.0', '0.3']).optional(),
  binding: z.enum(['JSONRPC', 'HTTP+JSON']).optional(),
  listener: z.looseObject({ url }).optional(),
  retries: z.int().nonnegative().optional(),
  detectsRepeats: z.boolean().optional(),
  timeoutMs: ms,
  idleTimeoutMs: ms,
  reconnectForMs: ms,
  cardTtlMs: ms,
  fetch: callback.optional(),
});

const auth = z.union(
  [z.strictObject({ bearer: z.union([text, callback]) }), z.strictObject({ apiKey: text, header: text.optional() })],
  'must hold a bearer token, a function that gives one, or an apiKey',
);

const agent = z.preprocess(
  (given) => (typeof given === 'string' ? { url: given } : given),
  shared.extend({ url, endpoint: url.optional(), auth: auth.optional() }),
);

export const clientModuleOptions = z.strictObject({ agents: z.record(text, agent), defaults: shared.optional() });

/** Checks options that came from configuration, and gives each agent's with the defaults applied. */
export function agentOptionsOf(options: A2aClientModuleOptions): A2aClientOptions[] {
  const { data, error } = clientModuleOptions.safeParse(options);
  if (error) throw new TypeError(`Invalid A2aClientModule options:\n${z.prettifyError(error)}`);
  return Object.entries(data.agents).map(([name, own]) => ({ ...data.defaults, ...own, name }) as A2aClientOptions);
}
