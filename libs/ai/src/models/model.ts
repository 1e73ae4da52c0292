import { acceptsMediaType, isJsonObject } from '@a2a/protocol';
import type * as Sdk from 'ai';
import { importPeer } from '../peers.js';
import type { Tool, ToolCall, ToolOutcome } from '../tools/tool.js';
import { endpointModel, secretsOf } from './endpoint-model.js';
import { assertFinished } from './finish-reason.js';
import { ModelFailure } from './model.failure.js';
import type { ModelSettings } from './model.options.js';
import { withTextTap, type LanguageModel } from './text-tap.js';
import type { TokenUsage } from './token-usage.js';

export interface ModelRequest {
  system?: string;
  messages: Sdk.ModelMessage[];
  tools?: Pick<Tool, 'name' | 'description' | 'jsonSchema'>[];
  /** A call of a tool is a failure. The tools are still sent, since earlier messages refer to them. */
  mustAnswer?: boolean;
  /** The JSON Schema that the answer should meet. */
  format?: object;
  signal: AbortSignal;
  onText?(text: string): Promise<void>;
}

/** Plain data, so that a step can store it. */
export interface ModelReply {
  text: string;
  toolCalls: ToolCall[];
  /** The reply as the next request repeats it. */
  messages: Sdk.ModelMessage[];
  finishReason: string;
  /** Absent where the provider reports none. */
  usage?: TokenUsage;
}

/** OpenAI's strict mode refuses a schema with optional fields. Answers are checked here in any case. */
const LENIENT = { strictJsonSchema: false };

/** One request to a language model at a time. It runs no tools, so that each call can be a step of its own. */
export class Model {
  private constructor(
    private readonly sdk: typeof Sdk,
    private readonly model: LanguageModel,
    private readonly supportedUrls: Record<string, RegExp[]>,
    private readonly settings: ModelSettings,
  ) {}

  static async load(settings: ModelSettings): Promise<Model> {
    const sdk = await importPeer('ai', () => import('ai'));
    const model = (
      'doStream' in settings.model ? settings.model : await endpointModel(settings.model)
    ) as LanguageModel;
    return new Model(sdk, model, (await model.supportedUrls) ?? {}, settings);
  }

  /** Whether the provider fetches such a file itself. */
  readonly takesUrl = (url: string, mediaType: string): boolean =>
    Object.entries(this.supportedUrls).some(
      ([range, patterns]) => acceptsMediaType([range], mediaType) && patterns.some((pattern) => pattern.test(url)),
    );

  /** Throws a `ModelFailure`, the signal's reason, or what `onText` throws. */
  async call(request: ModelRequest): Promise<ModelReply> {
    const leaving = new AbortController();
    const signal = AbortSignal.any([request.signal, leaving.signal]);
    const model = withTextTap(this.model, async (text) => {
      try {
        await request.onText?.(text);
      } catch (error) {
        leaving.abort(error);
      }
    });
    const result = this.stream(model, { ...request, signal });
    try {
      for await (const part of result.fullStream) if (part.type === 'error') throw part.error;
      signal.throwIfAborted();
      const [step] = await result.steps;
      assertFinished(step);
      return replyOf(step);
    } catch (error) {
      signal.throwIfAborted();
      leaving.abort();
      throw this.failure(error, request);
    }
  }

  private stream(model: LanguageModel, request: ModelRequest): ReturnType<typeof Sdk.streamText> {
    const { system, messages, tools = [], mustAnswer, format, signal: abortSignal } = request;
    const { streamText, jsonSchema, Output } = this.sdk;
    const { temperature, topP, seed, maxOutputTokens, retries, providerOptions = {} } = this.settings;
    return streamText({
      model,
      system,
      messages,
      tools: Object.fromEntries(
        tools.map((tool) => [tool.name, { description: tool.description, inputSchema: jsonSchema(tool.jsonSchema) }]),
      ) as Sdk.ToolSet,
      toolChoice: mustAnswer ? 'none' : undefined,
      // The SDK's object output would parse all of the text again for each token.
      output: format && { ...Output.text(), responseFormat: Promise.resolve({ type: 'json', schema: format }) },
      temperature,
      topP,
      seed,
      maxOutputTokens,
      maxRetries: retries,
      providerOptions: {
        ...providerOptions,
        openaiCompatible: { ...LENIENT, ...providerOptions.openaiCompatible },
        openai: { ...LENIENT, ...providerOptions.openai },
      },
      abortSignal,
      // A URL that a caller sent is never fetched from inside this network.
      experimental_download: (files) => Promise.resolve(files.map(() => null)),
      onError: () => {},
    });
  }

  private failure(error: unknown, { system = '', messages }: ModelRequest): ModelFailure {
    const { model } = this.settings;
    return new ModelFailure(this.model.modelId, error, {
      secrets: 'doStream' in model ? [] : secretsOf(model),
      conversation: [system, ...messages.flatMap(textsOf)],
    });
  }
}

function textsOf({ content }: Sdk.ModelMessage): string[] {
  if (typeof content === 'string') return [content];
  return content.flatMap((part) => {
    if (part.type === 'tool-call') return JSON.stringify(part.input) ?? [];
    if (part.type === 'tool-result') return part.output.type.endsWith('text') ? (part.output as ToolOutcome).value : [];
    return 'text' in part ? part.text : [];
  });
}

function replyOf({ text, toolCalls, response, finishReason, usage }: Sdk.StepResult<Sdk.ToolSet>): ModelReply {
  const { inputTokens = 0, outputTokens = 0 } = usage;
  const totalTokens = inputTokens + outputTokens;
  return {
    text,
    toolCalls: toolCalls
      .filter((call) => !call.providerExecuted)
      .map(({ toolCallId: id, toolName: name, input }) => ({
        id,
        name,
        input: isJsonObject(input) ? input : undefined,
      })),
    // The SDK answers a malformed call itself, and here every call is answered in one place.
    messages: response.messages.filter(({ role }) => role === 'assistant'),
    finishReason,
    usage: totalTokens > 0 ? { inputTokens, outputTokens, totalTokens } : undefined,
  };
}
