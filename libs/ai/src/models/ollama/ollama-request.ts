/** Holds the default memory and one tool result of the default size, with room for the answer. */
const CONTEXT_TOKENS = 32_768;

/** The reasoning efforts that Ollama has another word for. */
const THINK: Record<string, string | false | undefined> = { none: false, minimal: 'low', xhigh: 'max' };

interface CompletionPart {
  type: string;
  text?: string;
  image_url?: { url: string };
  input_audio?: { data: string };
}

interface CompletionMessage {
  role: string;
  content: string | CompletionPart[] | null;
  reasoning_content?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

/** A request for chat completions, with the fields of `providerOptions.ollama` among its own. */
export interface CompletionRequest {
  messages: CompletionMessage[];
  response_format?: { json_schema?: { schema: object } };
  reasoning_effort?: string;
  stop?: string | string[];
  options?: object;
  [field: string]: unknown;
}

/**
 * The same request for Ollama's /api/chat. Its chat completions can be told neither the size of the context nor to keep
 * all of the input: they drop what does not fit, often at 4,096 tokens, and do not say so.
 */
export function ollamaRequestOf(request: CompletionRequest, contextTokens = CONTEXT_TOKENS): Record<string, unknown> {
  const { model, messages, tools, response_format, reasoning_effort: effort, think, keep_alive, options } = request;
  const { max_tokens: num_predict, temperature, top_p, seed, stop, frequency_penalty, presence_penalty } = request;
  const sampling = { temperature, top_p, seed, frequency_penalty, presence_penalty, stop: stop && [stop].flat() };
  return {
    model,
    messages: messages.flatMap((message, index) => ollamaMessagesOf(message, messages.slice(0, index))),
    // It has no tool_choice.
    tools: request.tool_choice === 'none' ? undefined : tools,
    format: response_format && (response_format.json_schema?.schema ?? 'json'),
    think: think ?? (effort && (THINK[effort] ?? effort)),
    keep_alive,
    options: { num_ctx: contextTokens, num_predict, ...sampling, ...options },
    stream: true,
    truncate: false,
    // Otherwise a long answer pushes the input out of the context.
    shift: false,
  };
}

function ollamaMessagesOf(message: CompletionMessage, earlier: CompletionMessage[]): object[] {
  const { role, content, reasoning_content: thinking, tool_calls, tool_call_id } = message;
  // A message for each part keeps text and images in their order.
  if (Array.isArray(content)) return content.map((part) => ({ role, ...contentOf(part) }));
  const calls = tool_calls?.map(({ id, function: { name, arguments: input } }) => ({
    id,
    function: { name, arguments: JSON.parse(input) as unknown },
  }));
  const answered =
    role === 'tool'
      ? earlier.flatMap((one) => one.tool_calls ?? []).findLast(({ id }) => id === tool_call_id)
      : undefined;
  return [
    { role, content: content ?? '', thinking, tool_calls: calls, tool_call_id, tool_name: answered?.function.name },
  ];
}

function contentOf({ text, image_url, input_audio }: CompletionPart): object {
  if (text !== undefined) return { content: text };
  // Audio goes in the same field as images.
  const bytes = input_audio?.data ?? image_url?.url.split(';base64,')[1];
  if (bytes !== undefined) return { content: '', images: [bytes] };
  throw Object.assign(new Error('Ollama takes no documents'), { functionality: 'files other than images and audio' });
}
