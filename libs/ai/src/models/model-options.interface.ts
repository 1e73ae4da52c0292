/** A language model from any of the AI SDK's providers. */
export interface ModelObject {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): unknown;
}

export type ModelOptions = ModelEndpointOptions | ModelObject;

export interface ModelEndpointOptions {
  /** The API that the model's server speaks. */
  provider: 'ollama' | 'openai' | 'openai-compatible';
  /** The model's name at that provider. */
  name: string;
  /**
   * What comes before `/chat/completions`, or Ollama's address. `openai-compatible` needs it.
   *
   * @default http://127.0.0.1:11434 for Ollama, and https://api.openai.com/v1 for OpenAI
   */
  baseUrl?: string;
  /** Sent as a bearer token. @default OPENAI_API_KEY for OpenAI, and otherwise none */
  apiKey?: string;
  /** Sent with every request. @default none */
  headers?: Record<string, string>;
  /** For Ollama, the context that it loads the model with. @default 32_768 */
  contextTokens?: number;
}

/** Which model is called, and how. */
export interface ModelCallOptions {
  /** `{ provider, name }`, or a model from any of the AI SDK's providers. */
  model: ModelOptions;
  /** How much the answers vary, from 0. @default the provider's */
  temperature?: number;
  /** Samples only from the likeliest tokens that add up to this share, from 0 to 1. @default the provider's */
  topP?: number;
  /** Makes the answers repeatable, where the model supports that. @default none */
  seed?: number;
  /** The most tokens in one reply. @default the provider's */
  maxOutputTokens?: number;
  /** Further tries of a request that was rate-limited or did not get through. @default 2 */
  retries?: number;
  /** The AI SDK's provider-specific options, by provider. @default none */
  providerOptions?: Record<string, Record<string, unknown>>;
}
