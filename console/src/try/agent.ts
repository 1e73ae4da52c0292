import { computed, effect, signal, untracked } from '@preact/signals';
import { memberOf, type JsonSchema } from '../forms/json-schema.js';
import { INPUT_SCHEMAS_EXTENSION, type AgentCard } from '../protocol.js';
import { callerSecret, scheme } from '../shell/credentials.js';
import { getJson } from '../shell/refusal.js';
import { endpointOf, setup } from '../shell/setup.js';
import { Exchange } from './exchange.js';

export const agentId = signal(setup.agents[0]);
export const agentCard = signal<AgentCard | undefined>(undefined);
export const cardError = signal<Error | undefined>(undefined);

export const cardUrl = computed(() => `${endpointOf(agentId.value)}/.well-known/agent-card.json`);

/** A request to the chosen agent, with the extensions that its card requires. */
export function exchangeWithAgent<Result>(
  method: string,
  params: object,
  headers: Record<string, string> = {},
): Exchange<Result> {
  const required = agentCard.value?.capabilities.extensions?.filter((extension) => extension.required) ?? [];
  const extensions = required.length > 0 && { 'A2A-Extensions': required.map(({ uri }) => uri).join(', ') };
  return new Exchange(endpointOf(agentId.value), method, params, { ...headers, ...extensions });
}

export function inputSchemaOf(skillId: string): JsonSchema | undefined {
  const schemas = agentCard.value?.capabilities.extensions?.find(({ uri }) => uri === INPUT_SCHEMAS_EXTENSION);
  return memberOf(schemas?.params, skillId) as JsonSchema | undefined;
}

async function loadCard(url: string, signal: AbortSignal): Promise<void> {
  const card = await getJson<AgentCard>(url, { headers: { 'A2A-Version': '1.0' }, cache: 'no-cache', signal });
  scheme.value = Object.values(card.securitySchemes ?? {})[0];
  cardError.value = card.supportedInterfaces.some(({ protocolVersion }) => protocolVersion === '1.0')
    ? undefined
    : new Error('The console speaks A2A 1.0, which this agent does not serve. Add it to the option "versions".');
  const fullest = card.capabilities.extendedAgentCard ? await extendedCardOr(card) : card;
  if (!signal.aborted) agentCard.value = fullest;
}

/** It may list more skills. A caller who is refused it keeps the public card. */
function extendedCardOr(publicCard: AgentCard): Promise<AgentCard> {
  return exchangeWithAgent<AgentCard>('GetExtendedAgentCard', {})
    .result()
    .catch(() => publicCard);
}

effect(() => {
  const [url] = [cardUrl.value, callerSecret.value];
  const loading = new AbortController();
  untracked(() => loadCard(url, loading.signal)).catch((error: Error) => {
    if (!loading.signal.aborted) cardError.value = error;
  });
  return () => loading.abort();
});
