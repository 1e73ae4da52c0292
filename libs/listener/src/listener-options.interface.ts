import type { HandledStore } from './repeats/handled.store.js';

export interface A2aListenerOptions {
  /** The listener's URL as agents reach it, which signatures must name. Without a path, `path` is added. */
  url: string;
  /** Where the listener is served. @default the path of `url`, or else /notify */
  path?: string;
  /** The agents whose notifications are taken, by names of your choice. */
  agents: Record<string, TrustedAgentOptions>;
  /** How old a signature may be. @default 300_000 (5 minutes) */
  maxAgeMs?: number;
  /** The largest notification. Older dialects send the whole task each time. @default 134_217_728 (128 MiB) */
  bodyBytes?: number;
  /** Remembers what was handled, so that repeats are recognised. @default this process's memory */
  store?: HandledStore;
}

/** Set `url` or `jwksUrl`, or else `unsigned`. */
export interface TrustedAgentOptions {
  /** The agent's URL, as a client takes it. It gives the issuer, and the origin at which the keys are. @default none */
  url?: string;
  /** Where the agent publishes its keys. @default /.well-known/jwks.json at the origin of `url` */
  jwksUrl?: string;
  /** The exact `iss` claim, or several. @default what follows from `url` or `jwksUrl` */
  issuer?: string | string[];
  /**
   * The token that your sends register. A signature shows which agent sent a notification; only the token shows that
   * the task is yours. `false` takes notifications about anyone's tasks.
   */
  token: string | false;
  /** The agent does not sign, and is known by its token alone. @default false */
  unsigned?: boolean;
  /** Takes signatures that name no issuer or audience, as those of protocol 0.1 do. @default none */
  version?: '0.1';
}

/** The options, checked and with their defaults filled in. */
export type ListenerSettings = A2aListenerOptions & Required<Omit<A2aListenerOptions, 'store'>>;
