import { importPeer } from '../peers.js';
import { secretsIn } from '../redaction.js';
import type { EndpointSettings, ModelObject } from './model.options.js';

const BASE_URLS: Record<string, string> = { ollama: 'http://127.0.0.1:11434/v1', openai: 'https://api.openai.com/v1' };

/** All three providers speak OpenAI's chat completions. */
export async function endpointModel(settings: EndpointSettings): Promise<ModelObject> {
  const { provider, name, baseUrl = BASE_URLS[provider], headers } = settings;
  const { createOpenAICompatible } = await importPeer(
    '@ai-sdk/openai-compatible',
    () => import('@ai-sdk/openai-compatible'),
  );
  return createOpenAICompatible({
    name: provider,
    // Ollama's address is usually given without its OpenAI-compatible path.
    baseURL: provider === 'ollama' && new URL(baseUrl).pathname === '/' ? new URL('/v1', baseUrl).href : baseUrl,
    apiKey: apiKeyOf(settings),
    headers,
    includeUsage: true,
    supportsStructuredOutputs: true,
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
