import { a2aConfig, type A2aEnvironmentOptions, type AuthOptions } from 'nest-a2a';
import type { A2aClientModuleOptions, A2aClientOptions } from 'nest-a2a/client';

export interface Config {
  port: number;
  a2a: A2aEnvironmentOptions & { auth: AuthOptions };
  client: A2aClientModuleOptions;
  /** The skill to ask each agent for. */
  skills: Record<'first' | 'second', string | undefined>;
}

const SAMPLE_AGENT = 'http://127.0.0.1:3000';

/**
 * Reads PORT, the module's own variables, LISTENER_URL and LISTENER_TOKEN, and for FIRST_AGENT and SECOND_AGENT each a
 * _URL, _TOKEN and _SKILL. Without a URL, they are two skills of the sample agent.
 */
export function appConfig(): Config {
  const { env } = process;
  const agentOf = (prefix: string): A2aClientOptions => {
    const bearer = env[`${prefix}_TOKEN`];
    return { url: env[`${prefix}_URL`] || SAMPLE_AGENT, auth: bearer ? { bearer } : undefined };
  };
  const skillOf = (prefix: string, sample: string): string | undefined =>
    env[`${prefix}_SKILL`] || (env[`${prefix}_URL`] ? undefined : sample);
  const listener = env.LISTENER_URL
    ? { url: env.LISTENER_URL, token: env.LISTENER_TOKEN || 'local-listener-token' }
    : undefined;
  return {
    port: Number(env.PORT || 3002),
    a2a: {
      path: '/',
      auth: 'anonymous',
      singleUser: true,
      database: { embedded: '.a2a/orchestrator' },
      ...a2aConfig().a2a,
    },
    client: { agents: { first: agentOf('FIRST_AGENT'), second: agentOf('SECOND_AGENT') }, defaults: { listener } },
    skills: { first: skillOf('FIRST_AGENT', 'convert'), second: skillOf('SECOND_AGENT', 'echo') },
  };
}
