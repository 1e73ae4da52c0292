import type { AgentCard } from '@a2a/protocol';
import { parseJson, readCard } from '@a2a/protocol/card';
import type { A2aClientOptions, CallOptions } from '../client.options.js';
import { AgentHttp, type HttpOptions } from '../http/agent-http.js';
import { Deadline } from '../http/deadline.js';

export type FetchCardOptions = HttpOptions & Pick<A2aClientOptions, 'version'> & CallOptions;

const CARD_PATHS = ['/.well-known/agent-card.json', '/.well-known/agent.json'];
const DEFAULT_TIMEOUT_MS = 10_000;

const trimmed = (path: string): string => path.replace(/\/$/, '');

/** Finds an agent's card and gives it in 1.0 form. Loads neither Nest nor the SDK, for programs that must start fast. */
export async function fetchCard(options: FetchCardOptions): Promise<AgentCard> {
  const http = new AgentHttp(options);
  const deadline = new Deadline(options.signal, (ms) => http.error('TIMEOUT', `No card within ${ms} ms`));
  const { signal } = deadline.set(options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const init = { signal, headers: { Accept: 'application/json', 'A2A-Version': options.version ?? '1.0' } };
  const outcomes: string[] = [];
  try {
    for (const { url, accepts } of placesToLook(http.url)) {
      const found = await cardAt(http, url, init);
      if (typeof found !== 'string' && accepts(found)) return found;
      outcomes.push(`${url.pathname} (${typeof found === 'string' ? found : "another agent's card"})`);
    }
  } finally {
    deadline.release();
  }
  throw http.error('CARD_NOT_FOUND', `No agent card at ${outcomes.join(', ')}`);
}

function placesToLook(given: URL): { url: URL; accepts: (card: AgentCard) => boolean }[] {
  if (given.pathname.endsWith('.json')) return [{ url: given, accepts: () => true }];
  const path = trimmed(given.pathname);
  const at = (prefix: string): URL[] => CARD_PATHS.map((name) => new URL(given.origin + prefix + name + given.search));
  // The origin's card counts only if it lists the path, or a mistyped path would reach some other agent.
  const listsPath = ({ supportedInterfaces }: AgentCard): boolean =>
    supportedInterfaces.some(({ url }) => URL.canParse(url) && `${new URL(url).pathname}/`.startsWith(`${path}/`));
  return [
    ...at(path).map((url) => ({ url, accepts: () => true })),
    ...(path ? at('').map((url) => ({ url, accepts: listsPath })) : []),
  ];
}

/** The card, or why the answer is none. */
async function cardAt(http: AgentHttp, url: URL, init: RequestInit): Promise<AgentCard | string> {
  let response = await http.anonymous(url, init);
  if (http.hasCredentials && (response.status === 401 || response.status === 403)) {
    await response.body?.cancel();
    response = await http.authenticated(url, init);
  }
  const body = await response.arrayBuffer().catch((error: unknown) => {
    init.signal?.throwIfAborted();
    throw http.networkError(error);
  });
  const refusal = http.refusal(response, `HTTP ${response.status} for the card at ${url.pathname}`);
  if (refusal) throw refusal;
  if (!response.ok) return `HTTP ${response.status}`;
  try {
    return readCard(parseJson(new Uint8Array(body)));
  } catch (error) {
    return (error as Error).message;
  }
}
