import { text, timerMs, type Accepted, type Agree, type Published } from '@a2a/server';
import { z } from 'zod';
import { callOptions, modelOptions } from './models/model.options.js';
import type { LlmRouterOptions } from './router-options.interface.js';

export const llmRouterOptions = z.strictObject({
  model: modelOptions,
  instructions: text.optional(),
  ...callOptions,
  retries: callOptions.retries.default(0),
  timeoutMs: timerMs.default(30_000),
});

export type Agreement = Agree<Published<LlmRouterOptions>, Accepted<typeof llmRouterOptions>>;
