import type { ModelCallOptions } from './models/model-options.interface.js';

export interface LlmRouterOptions extends ModelCallOptions {
  /** Advice on how to choose, beyond the skills' descriptions and examples. @default none */
  instructions?: string;
  /** Further tries of a request that was rate-limited or did not get through, while the caller waits. @default 0 */
  retries?: number;
  /** How long the model has to choose, before the default skill is taken. @default 30_000 */
  timeoutMs?: number;
}
