import { z } from 'zod';
import { count, text, timerMs } from './schema-types.js';

/** A host name or an address as a URL would have it, with its port if one was given. */
const host = text.transform((given, context) => {
  const bracketed = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(given) ? `[${given}]` : given;
  const [, name, port = ''] = /^(\[.+\]|[^\s/:@*?#]+)(:\d+)?$/.exec(bracketed) ?? [];
  if (name && URL.canParse(`http://${name}${port}`)) return new URL(`http://${name}`).hostname + port;
  context.addIssue('must be a host name or an address, with or without a port, such as hooks.internal:8080');
  return z.NEVER;
});

export const pushOptions = z.strictObject({
  allowHosts: z.array(host).default([]),
  includeHistory: z.boolean().default(true),
  includeArtifacts: z.boolean().default(true),
  timeoutMs: timerMs.default(10_000),
  concurrencyPerOrigin: count.default(32),
  configsPerTask: count.max(100).default(10),
  firstRetryMs: timerMs.default(1000),
  retryForMs: timerMs.default(24 * 3_600_000),
});

const secret = z.string().min(16, 'must have at least 16 characters');

export const secrets = z.union(
  [secret.transform((one) => [one]), z.array(secret).min(1), z.literal(false)],
  'must be a string, a list of strings, or false',
);

export const signingKeys = z.array(z.union([text, z.record(z.string(), z.unknown())], 'must be PEM text or a JWK'));
