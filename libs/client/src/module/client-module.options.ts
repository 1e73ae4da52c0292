import type { PushConfig } from '@a2a/protocol';
import type { Accepted, Agree, Published } from '@a2a/server';
import { z } from 'zod';
import type { A2aClientOptions, TokenProvider } from '../client.options.js';
import type { A2aClientModuleOptions } from './client-module-options.interface.js';

export const CLIENT_OPTIONS = Symbol('A2aClientModule options');

const text = z.string().min(1);
const url = z.url({ protocol: /^https?$/ });
const ms = z.union([z.number().nonnegative(), z.literal(Infinity)]).optional();
const callback = <T>(): z.ZodCustom<T, T> => z.custom<T>((value) => typeof value === 'function', 'must be a function');
// The agent checks the rest.
const pushConfig: z.ZodType = z.looseObject({ url });

const shared = z.strictObject({
  headers: z.record(text, z.string()).optional(),
  version: z.enum(['1.0', '0.3']).optional(),
  binding: z.enum(['JSONRPC', 'HTTP+JSON']).optional(),
  listener: (pushConfig as z.ZodType<PushConfig, PushConfig>).optional(),
  retries: z.int().nonnegative().optional(),
  detectsRepeats: z.boolean().optional(),
  timeoutMs: ms,
  idleTimeoutMs: ms,
  reconnectForMs: ms,
  cardTtlMs: ms,
  fetch: callback<typeof fetch>().optional(),
});

const auth = z.union(
  [
    z.strictObject({ bearer: z.union([text, callback<TokenProvider>()]) }),
    z.strictObject({ apiKey: text, header: text.optional() }),
  ],
  'must hold a bearer token, a function that gives one, or an apiKey',
);

const agentFields = shared.extend({ url, endpoint: url.optional(), auth: auth.optional() });
const agent = z.preprocess(
  (given: string | z.input<typeof agentFields>) => (typeof given === 'string' ? { url: given } : given),
  agentFields,
);

export const clientModuleOptions = z.strictObject({ agents: z.record(text, agent), defaults: shared.optional() });

export type Agreement = Agree<Published<A2aClientModuleOptions>, Accepted<typeof clientModuleOptions>>;

/** Checks options that came from configuration, and gives each agent's with the defaults applied. */
export function agentOptionsOf(options: A2aClientModuleOptions): A2aClientOptions[] {
  const { data, error } = clientModuleOptions.safeParse(options);
  if (error) throw new TypeError(`Invalid A2aClientModule options:\n${z.prettifyError(error)}`);
  return Object.entries(data.agents).map(([name, own]) => ({ ...data.defaults, ...own, name }));
}
