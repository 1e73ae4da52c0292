import type { A2aClientOptions } from 'nest-a2a/client/plain';
import { UsageError } from '../exit-code.js';
import type { AgentFlags } from '../flags.js';

const HEADER = /^([\w-]+)\s*:\s*([\x20-\x7e]*)$/;

export function clientOptionsOf({ url, token, apiKey, header, protocol, timeout }: AgentFlags): A2aClientOptions {
  const [bearer, key] = [secretOf('--token', token), secretOf('--api-key', apiKey)];
  if (bearer && key)
    throw new UsageError('Give a token (--token, A2A_TOKEN) or an API key (--api-key, A2A_API_KEY), not both');
  return {
    url: httpUrlOf('--url', url),
    auth: bearer ? { bearer } : key ? { apiKey: key } : undefined,
    headers: header && Object.fromEntries(header.map(headerOf)),
    version: protocol,
    timeoutMs: timeout && timeout * 1000,
    // Someone is waiting at the terminal, and can run the command again.
    retries: 1,
  };
}

/** Takes `localhost:8000` as people type it. */
export function httpUrlOf(flag: string, given: string): string {
  const url = URL.parse(given.includes('://') ? given : `http://${given.trim()}`);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href;
  throw new UsageError(`${flag} must be an http or https URL, without a user name or password`);
}

/** Node's own error for a bad header would quote the secret. */
function secretOf(flag: string, given: string | undefined): string | undefined {
  const secret = given?.trim();
  if (secret && /[^\x20-\x7e]/.test(secret)) throw new UsageError(`${flag} must be printable ASCII`);
  return secret;
}

function headerOf(line: string): [string, string] {
  const [, name, value] = HEADER.exec(line.trim()) ?? [];
  if (!name) throw new UsageError('--header must have the form "Name: value", in printable ASCII');
  return [name, value];
}
