import type { AgentCard, AgentInterface } from '@a2a/protocol';
import type { A2aClientOptions } from '../client.options.js';
import type { AgentHttp } from '../http/agent-http.js';

const VERSION_PATTERNS = { '1.0': /^1(\.|$)/, '0.3': /^0\.[23](\.|$)/ };

/** The card's first interface in the newest version that both sides speak. */
export function chooseInterface(card: AgentCard, options: A2aClientOptions, http: AgentHttp): AgentInterface {
  const versions = options.version ? [options.version] : (['1.0', '0.3'] as const);
  const bindings: string[] = options.binding ? [options.binding] : ['JSONRPC', 'HTTP+JSON'];
  for (const protocolVersion of versions) {
    const offered = card.supportedInterfaces.find(
      (entry) =>
        VERSION_PATTERNS[protocolVersion].test(entry.protocolVersion) &&
        bindings.includes(entry.protocolBinding.toUpperCase()),
    );
    if (offered) return { ...offered, protocolVersion, url: options.endpoint ?? checkedUrl(offered.url, http) };
  }
  const offers = card.supportedInterfaces.map((entry) => `${entry.protocolBinding} ${entry.protocolVersion}`);
  const wanted = `${bindings.join(' or ')} in version ${versions.join(' or ')}`;
  throw http.error('VERSION_NOT_SUPPORTED', `The card offers ${offers.join(', ')}, and the client needs ${wanted}`);
}

function checkedUrl(given: string, http: AgentHttp): string {
  const url = URL.canParse(given, http.url.href) ? new URL(given, http.url) : undefined;
  // A card that was read over TLS must not lead messages and credentials out of it.
  if (url?.protocol === 'https:' || url?.protocol === http.url.protocol) return url.href;
  const message = `The card gives the endpoint ${given}, which is not ${http.url.protocol}//. Set "endpoint" to the right URL`;
  throw http.error('INVALID_AGENT_RESPONSE', message);
}
