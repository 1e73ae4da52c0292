import { count, text } from '@a2a/server';
import { z } from 'zod';
import { headers, headerValue, serviceUrl } from '../service-options.js';
import type { ModelObject } from './model-options.interface.js';

const endpoint = z
  .strictObject({
    provider: z.enum(['ollama', 'openai', 'openai-compatible']),
    name: text,
    baseUrl: serviceUrl.optional(),
    apiKey: z.string().trim().pipe(headerValue).optional(),
    headers: headers.optional(),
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

export const callOptions = {
  temperature: z.number().min(0).optional(),
  topP: z.number().min(0).max(1).optional(),
  seed: z.int().optional(),
  maxOutputTokens: count.optional(),
  retries: z.int().min(0).default(2),
  providerOptions: z.record(text, z.record(text, z.unknown())).optional(),
};

export type EndpointSettings = z.output<typeof endpoint>;
export type ModelSettings = z.output<z.ZodObject<typeof callOptions & { model: typeof modelOptions }>>;
