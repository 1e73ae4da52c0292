import { z } from 'zod';
import type { HandledStore } from './repeats/handled.store.js';

const text = z.string().min(1);
const httpUrl = z.url({ protocol: /^https?$/ });

const trustedAgent = z
  .strictObject({
    /** The agent's URL, as a client takes it. It gives the issuer, and the origin at which the keys are. */
    url: httpUrl.optional(),
    /** Defaults to `/.well-known/jwks.json` at the origin of `url`. */
    jwksUrl: httpUrl.optional(),
    /** The exact `iss` claim, or several, where it follows from neither URL. */
    issuer: z.union([text, z.array(text).min(1)]).optional(),
    /**
     * The token that your sends register. A signature shows which agent sent a notification; only the token shows that
     * the task is yours. `false` takes notifications about anyone's tasks.
     */
    token: z.union([text, z.literal(false)], 'must be the token that your sends register, or false'),
    /** The agent does not sign, and is known by its token alone. */
    unsigned: z.boolean().optional(),
    /** Takes signatures that name no issuer or audience, as those of version 0.1 do. */
    version: z.literal('0.1').optional(),
  })
  .refine(({ unsigned, url, jwksUrl }) => unsigned || url || jwksUrl, 'needs url or jwksUrl, or else unsigned: true')
  .refine(({ unsigned, token }) => !unsigned || token, 'needs a token, since it is unsigned');

const listenerOptions = z
  .strictObject({
    /** The listener's URL as agents reach it, which signatures must name. Without a path, `path` is added. */
    url: httpUrl,
    /** Where the listener is served. Defaults to the path of `url`, and then to `/notify`. */
    path: text.optional(),
    /** By a name of your choice. */
    agents: z.record(text, trustedAgent).refine((agents) => Object.keys(agents).length > 0, 'must name an agent'),
    /** How old a signature may be. */
    maxAgeMs: z.int().positive().default(300_000),
    /** The largest notification. Older dialects send the whole task each time. */
    bodyBytes: z
      .int()
      .positive()
      .default(128 * 2 ** 20),
    /** Remembers what was handled. Defaults to this process's memory. */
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

export type TrustedAgentOptions = z.input<typeof trustedAgent>;
export type A2aListenerOptions = z.input<typeof listenerOptions>;
export type ListenerSettings = z.output<typeof listenerOptions> & { path: string };

export function settingsOf(options: A2aListenerOptions): ListenerSettings {
  const { data, error } = listenerOptions.safeParse(options);
  if (error) throw new TypeError(`Invalid A2A listener options:\n${z.prettifyError(error)}`);
  const url = new URL(data.url);
  const path = `/${data.path ?? (url.pathname === '/' ? 'notify' : url.pathname)}`.replace(/^\/+/, '/');
  if (url.pathname === '/') url.pathname = path;
  return { ...data, url: url.href, path };
}
