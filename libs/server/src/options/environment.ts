import type { ProtocolVersion } from '@a2a/protocol';
import type { A2aModuleOptions } from './interfaces/module-options.interface.js';
import type { PushOptions } from './interfaces/push-options.interface.js';

export interface A2aEnvironmentOptions extends Partial<Omit<A2aModuleOptions, 'agent' | 'agents'>> {
  /** How webhooks are delivered. No variable turns them off. @default the module's own */
  push?: PushOptions;
}

type Environment = Record<string, string | undefined>;

/**
 * The options that environment variables set. One that is unset or empty is left out, so the result can be spread over
 * defaults. The module checks the values.
 */
export function optionsFromEnvironment(environment: Environment = process.env): A2aEnvironmentOptions {
  const read = (name: string): string | undefined => environment[name]?.trim() || undefined;
  const number = (name: string): number | undefined => numberOf(name, read(name));
  const list = (name: string): string[] | undefined =>
    read(name)
      ?.split(/\s*,\s*/)
      .filter(Boolean);
  const flag = (name: string): boolean | undefined => flagOf(name, read(name));
  const secrets = (name: string): Record<string, string> | undefined => secretsOf(name, list(name));

  const url = read('DATABASE_URL');
  const [bearer, apiKeys, jwksUrl] = [secrets('A2A_TOKENS'), secrets('A2A_API_KEYS'), read('A2A_JWKS_URL')];
  const auths = [
    bearer && { bearer },
    apiKeys && { apiKeys },
    jwksUrl && { jwt: { jwksUrl, issuer: read('A2A_JWT_ISSUER'), audience: read('A2A_JWT_AUDIENCE') } },
    flag('A2A_ANONYMOUS') && 'anonymous',
  ].filter(Boolean);
  // Left out silently, these would leave the agent with its default, which may be to let everyone in.
  if (!jwksUrl && (read('A2A_JWT_ISSUER') ?? read('A2A_JWT_AUDIENCE'))) {
    throw new Error('A2A_JWT_ISSUER and A2A_JWT_AUDIENCE need A2A_JWKS_URL');
  }
  if (auths.length > 1) throw new Error('Set only one of A2A_TOKENS, A2A_API_KEYS, A2A_JWKS_URL and A2A_ANONYMOUS');

  const tokens = secrets('A2A_OPERATOR_TOKENS');

  return (
    whereSet({
      auth: auths[0] as A2aModuleOptions['auth'],
      path: read('A2A_PATH'),
      publicUrl: read('A2A_PUBLIC_URL'),
      versions: list('A2A_VERSIONS') as ProtocolVersion[],
      console: tokens && flag('A2A_CONSOLE') !== false ? { operator: { tokens } } : flag('A2A_CONSOLE'),
      database: whereSet({
        url,
        embedded: url ? undefined : read('A2A_DATA_DIR'),
        schema: read('A2A_DATABASE_SCHEMA'),
        directUrl: read('A2A_DATABASE_DIRECT_URL'),
        poolSize: number('A2A_POOL_SIZE'),
        migrate: flag('A2A_MIGRATE'),
      }),
      redis: read('REDIS_URL'),
      role: read('A2A_ROLE') as A2aModuleOptions['role'],
      workerConcurrency: number('A2A_WORKER_CONCURRENCY'),
      shutdownGraceMs: number('A2A_SHUTDOWN_GRACE_MS'),
      metrics: flag('PROMETHEUS_METRICS'),
      logTasks: flag('A2A_LOG_TASKS'),
      secret: read('A2A_SECRET')?.toLowerCase() === 'false' ? false : list('A2A_SECRET'),
      push: whereSet({ allowHosts: list('A2A_PUSH_ALLOW') }),
      retention: whereSet({
        endedMs: number('A2A_RETAIN_ENDED_MS'),
        waitingMs: number('A2A_RETAIN_WAITING_MS'),
        eventsMs: number('A2A_RETAIN_EVENTS_MS'),
      }),
    }) ?? {}
  );
}

/** A factory for `ConfigModule.forRoot({ load: [a2aConfig] })`, which puts the options under the key `a2a`. */
export function a2aConfig(): { a2a: A2aEnvironmentOptions } {
  return { a2a: optionsFromEnvironment() };
}

function whereSet<T extends object>(options: T): T | undefined {
  const entries = Object.entries(options).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? (Object.fromEntries(entries) as T) : undefined;
}

function numberOf(name: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!Number.isInteger(Number(value))) throw new Error(`${name} must be a whole number, with no unit`);
  return Number(value);
}

function flagOf(name: string, value: string | undefined): boolean | undefined {
  if (value === undefined) return undefined;
  if (!/^(true|false|1|0)$/i.test(value)) throw new Error(`${name} must be true or false`);
  return /^(true|1)$/i.test(value);
}

function secretsOf(name: string, entries: string[] | undefined): Record<string, string> | undefined {
  if (!entries) return undefined;
  const secrets = new Map<string, string>();
  for (const [index, entry] of entries.entries()) {
    const [, caller, secret] = /^([^:]+?)\s*:\s*(.+)$/.exec(entry) ?? [];
    if (!secret) throw new Error(`Entry ${index + 1} of ${name} must have the form name:secret`);
    if (secrets.has(caller)) throw new Error(`${name} names ${caller} twice`);
    secrets.set(caller, secret);
  }
  return Object.fromEntries(secrets);
}
