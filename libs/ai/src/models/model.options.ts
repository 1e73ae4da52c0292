import { count, text } from '@a2a/server';
import { z } from 'zod';
import { headers, headerValue, serviceUrl } from '../service-options.js';

/** A language model from any of the AI SDK's providers. */
export interface ModelObject {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): unknown;
}

const endpoint = z
  .strictObject({
    provider: z.enum(['ollama', 'openai', 'openai-compatible']),
    name: text,
    /** What comes before `/chat/completions`, or Ollama's address. Ollama and OpenAI have their usual ones unless it is set. */
    baseUrl: serviceUrl.optional(),
    /** For OpenAI, OPENAI_API_KEY unless set. */
    apiKey: z.string().trim().pipe(headerValue).optional(),
    headers: headers.optional(),
    /** For Ollama: the context that it loads the model with. 32,768 unless set. */
    contextTokens: count.optional(),
  })
  .superRefine(({ provider, baseUrl, apiKey, contextTokens }, context) => {
    if (provider !== 'ollama' && contextTokens) {
      context.addIssue({ code: 'custom', path: ['contextTokens'], message: 'is only for the provider ollama' });
    }
    if (provider === 'openai-compatible' && !baseUrl) {
      context.addIssue({ code: 'custom', path: ['baseUrl'], message: 'is required for this provider' });
    }
    if (provider === 'openai' && !(apiKey ?? process.env.OPENAI_API_KEY)) {
      context.addIssue({ code: 'custom', path: ['apiKey'], message: 'is required, unless OPENAI_API_KEY is set' });
    }
  });

const modelObject = z.custom<ModelObject>((value) => typeof (value as ModelObject | null)?.doStream === 'function');

export const modelOptions = z.union([modelObject, endpoint], 'must be { provider, name } or an AI SDK model');

/** How a model is called. What is not set is left to the provider. */
export const callOptions = {
  temperature: z.number().min(0).optional(),
  topP: z.number().min(0).max(1).optional(),
  seed: z.int().optional(),
  maxOutputTokens: count.optional(),
  /** Further tries of a request that was rate-limited or did not get through. */
  retries: z.int().min(0).default(2),
  /** The AI SDK's provider-specific options, by provider. */
  providerOptions: z.record(text, z.record(text, z.unknown())).optional(),
};

export type ModelOptions = z.input<typeof modelOptions>;
export type EndpointSettings = z.output<typeof endpoint>;
export type ModelSettings = z.output<z.ZodObject<typeof callOptions & { model: typeof modelOptions }>>;
