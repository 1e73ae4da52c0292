import type { Accepted, Agree, Published } from '@a2a/server';
import { z } from 'zod';
import type { A2aListenerOptions, ListenerSettings } from './listener-options.interface.js';
import type { HandledStore } from './repeats/handled.store.js';

const text = z.string().min(1);
const httpUrl = z.url({ protocol: /^https?$/ });

const trustedAgent = z
  .strictObject({
    url: httpUrl.optional(),
    jwksUrl: httpUrl.optional(),
    issuer: z.union([text, z.array(text).min(1)]).optional(),
    token: z.union([text, z.literal(false)], 'must be the token that your sends register, or false'),
    unsigned: z.boolean().optional(),
    version: z.literal('0.1').optional(),
  })
  .refine(({ unsigned, url, jwksUrl }) => unsigned || url || jwksUrl, 'needs url or jwksUrl, or else unsigned: true')
  .refine(({ unsigned, token }) => !unsigned || token, 'needs a token, since it is unsigned');

export const listenerOptions = z
  .strictObject({
    url: httpUrl,
    path: text.optional(),
    agents: z.record(text, trustedAgent).refine((agents) => Object.keys(agents).length > 0, 'must name an agent'),
    maxAgeMs: z.int().positive().default(300_000),
    bodyBytes: z
      .int()
      .positive()
      .default(128 * 2 ** 20),
    store: z.custom<HandledStore>((store) => typeof (store as HandledStore)?.claim === 'function').optional(),
  })
  .superRefine(({ agents }, context) => {
    for (const [name, agent] of Object.entries(agents)) {
      const sharer = Object.keys(agents).find((other) => other !== name && agents[other].token === agent.token);
      if (!agent.unsigned || !sharer) continue;
      const message = `must differ from that of "${sharer}", which could otherwise pass for this agent`;
      context.addIssue({ code: 'custom', path: ['agents', name, 'token'], message });
    }
  });

export type Agreement = Agree<Published<A2aListenerOptions>, Accepted<typeof listenerOptions>>;

export function settingsOf(options: A2aListenerOptions): ListenerSettings {
  const { data, error } = listenerOptions.safeParse(options);
  if (error) throw new TypeError(`Invalid A2A listener options:\n${z.prettifyError(error)}`);
  const url = new URL(data.url);
  const path = `/${data.path ?? (url.pathname === '/' ? 'notify' : url.pathname)}`.replace(/^\/+/, '/');
  if (url.pathname === '/') url.pathname = path;
  return { ...data, url: url.href, path };
}
