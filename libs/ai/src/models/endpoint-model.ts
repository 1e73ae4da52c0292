import { importPeer } from '../peers.js';
import { secretsIn } from '../redaction.js';
import type { ModelObject } from './model-options.interface.js';
import type { EndpointSettings } from './model.options.js';
import { ollamaFetch } from './ollama/ollama-fetch.js';
import { ollamaRequestOf, type CompletionRequest } from './ollama/ollama-request.js';

const BASE_URLS: Record<string, string> = { ollama: 'http://127.0.0.1:11434', openai: 'https://api.openai.com/v1' };

/** All three providers use the SDK's chat completions. For Ollama they are translated to its own API. */
export async function endpointModel(settings: EndpointSettings): Promise<ModelObject> {
  const { provider, name, baseUrl = BASE_URLS[provider], headers, contextTokens } = settings;
  const { createOpenAICompatible } = await importPeer(
    '@ai-sdk/openai-compatible',
    () => import('@ai-sdk/openai-compatible'),
  );
  return createOpenAICompatible({
    name: provider,
    baseURL: baseUrl,
    apiKey: apiKeyOf(settings),
    headers,
    includeUsage: true,
    supportsStructuredOutputs: true,
    ...(provider === 'ollama' && {
      transformRequestBody: (body) => ollamaRequestOf(body as CompletionRequest, contextTokens),
      fetch: ollamaFetch(baseUrl),
    }),
    ...(provider === 'openai' && {
      supportedUrls: () => ({ 'image/*': [/^https:\/\//] }),
      // Its reasoning models refuse the older name.
      transformRequestBody: ({ max_tokens, ...body }) => ({ max_completion_tokens: max_tokens as unknown, ...body }),
    }),
  }).chatModel(name);
}

export function secretsOf(settings: EndpointSettings): string[] {
  return [apiKeyOf(settings) ?? '', ...secretsIn(settings.headers)];
}

function apiKeyOf({ provider, apiKey }: EndpointSettings): string | undefined {
  return apiKey ?? (provider === 'openai' ? process.env.OPENAI_API_KEY?.trim() : undefined);
}
