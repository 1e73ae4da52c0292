import { A2aError } from '@a2a/protocol';
import type { IncomingMessage } from 'node:http';
import { isIPv4 } from 'node:net';
import type { Settings } from '../../options/module.options.js';

/**
 * A web site can point its own name at an agent's address, and browsers then take its pages for the agent's own. This
 * refuses what may be such a page's request to an agent that asks for no credentials. A proxy may pass on any name too,
 * so the name alone decides nothing.
 *
 * Browsers give `Origin` with everything but a page's GET to its own origin. Such a GET has to pass, unless it
 * `seesAllTasks` without knowing an id.
 */
export function assertNotRebound(
  { method, headers: { host = '', origin, upgrade } }: Pick<IncomingMessage, 'method' | 'headers'>,
  { auth, publicUrl }: Pick<Settings, 'auth' | 'publicUrl'>,
  seesAllTasks: boolean,
): void {
  if (auth !== 'anonymous') return;
  // Over TLS the site's name would not match the certificate. A page can have its origin sent as "null".
  const mayBeOwnPage =
    origin === undefined
      ? seesAllTasks && !upgrade && (method === 'GET' || method === 'HEAD')
      : origin === 'null' || origin === `http://${host}`;
  // Never X-Forwarded-Host, which a page can set.
  if (!mayBeOwnPage || isKnownName(URL.parse(`http://${host}`)?.hostname, publicUrl)) return;
  const advice = 'If it is the name of this agent, set publicUrl';
  throw new A2aError('PERMISSION_DENIED', `The request's Host could be any web site's. ${advice}`);
}

/** No site can own an address, a name without a dot or one below localhost. */
function isKnownName(name: string | undefined, publicUrl: string | undefined): boolean {
  if (name === undefined) return false;
  if (isIPv4(name) || !name.includes('.') || name.endsWith('.localhost')) return true;
  return publicUrl !== undefined && name === new URL(publicUrl).hostname;
}
