import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { listenOnLoopback, LOOPBACK } from './loopback.js';

export interface ChatMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | Record<string, unknown>[] | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
  /** Ollama's. */
  images?: string[];
}

export interface ChatRequest {
  model: string;
  messages: ChatMessage[];
  tools?: { function: { name: string; description?: string; parameters: object } }[];
  stream_options?: { include_usage?: boolean };
  /** Ollama's. */
  options?: { num_ctx?: number };
  headers: IncomingHttpHeaders;
  /** Resolves when the response has ended, or the client has hung up. */
  closed: Promise<unknown>;
  [field: string]: unknown;
}

export interface ModelReply {
  reasoning?: string;
  /** One chunk for each item. A string is split after its spaces. */
  text?: string | string[];
  /** This many chunks of `TOKEN`, as fast as the client reads them. */
  tokens?: number;
  /** Input that is a string is sent as it is, so that it can be broken JSON. */
  toolCalls?: { name: string; input?: object | string }[];
  /** After the text, the stream waits for this. */
  hold?: Promise<unknown>;
  /** After the text, the connection is cut, or the stream reports this error. */
  breakOff?: true | string;
  /** With null the stream ends in good order, and without one. */
  finishReason?: string | null;
  /** An HTTP error in place of a stream. */
  error?: { status: number; message: string; code?: string; headers?: Record<string, string> };
}

export const TOKEN = 'token ';
export const PROMPT_TOKENS = 10;
const TOKENS_PER_WRITE = 64;
const OLLAMA_CONTEXT_TOKENS = 4096;
const CHARACTERS_PER_TOKEN = 4;

/**
 * A model server that streams what it is told to. At `baseUrl` it has OpenAI's chat completions, with a tool call's
 * arguments in pieces. At `ollamaUrl` it has Ollama's /api/chat, which drops input as Ollama does unless told not to.
 */
export class ScriptedModel {
  readonly requests: ChatRequest[] = [];
  baseUrl = '';
  ollamaUrl = '';
  private readonly queue: ModelReply[] = [];
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch(() => response.destroy());
  });
  private callIds = 0;

  private constructor(private readonly respond: (request: ChatRequest) => ModelReply) {}

  /** `respond` gives the reply whenever none is queued. */
  static async start(
    respond = (_request: ChatRequest): ModelReply => refusal('No reply is scripted'),
    port = 0,
  ): Promise<ScriptedModel> {
    const model = new ScriptedModel(respond);
    const origin = `http://${LOOPBACK}:${await listenOnLoopback(model.server, port)}`;
    return Object.assign(model, { baseUrl: `${origin}/v1`, ollamaUrl: `${origin}/ollama` });
  }

  /** The `model` option of a skill that uses this server. */
  get options(): { provider: 'openai-compatible'; baseUrl: string; name: string } {
    return { provider: 'openai-compatible', baseUrl: this.baseUrl, name: 'scripted' };
  }

  /** Forgets earlier requests, and queues the replies to the next ones. */
  script(...replies: ModelReply[]): void {
    this.requests.length = 0;
    this.queue.splice(0, Infinity, ...replies);
  }

  async close(): Promise<void> {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  private async answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = (await json(incoming)) as ChatRequest;
    const request = {
      ...body,
      headers: incoming.headers,
      closed: new Promise((resolve) => response.on('close', resolve)),
    };
    this.requests.push(request);
    const isOllama = incoming.url === '/ollama/api/chat';
    const fault = faultIn(request, incoming.url!) ?? (isOllama ? fitToContext(request) : undefined);
    const reply = fault ?? this.queue.shift() ?? this.respond(request);
    if (!reply.error) return isOllama ? this.streamLines(reply, response) : this.stream(request, reply, response);
    const { status, message, code = null, headers } = reply.error;
    const type = status < 500 ? 'invalid_request_error' : 'server_error';
    const error = isOllama ? message : { message, type, param: null, code };
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify({ error }));
  }

  private async streamLines(reply: ModelReply, response: ServerResponse): Promise<void> {
    const { reasoning: thinking, text = [], toolCalls = [], breakOff, finishReason = 'stop' } = reply;
    const write = (line: object): unknown => response.write(`${JSON.stringify(line)}\n`);
    const say = (fields: object, end?: object): unknown =>
      write({ message: { role: 'assistant', content: '', ...fields }, done: false, ...end });

    response.writeHead(200, { 'content-type': 'application/x-ndjson' });
    if (thinking) say({ thinking });
    const pieces = typeof text === 'string' ? text.split(/(?<= )/) : text;
    for (const content of pieces) say({ content });
    await reply.hold;
    if (breakOff === true) return void response.destroy();
    if (breakOff) return void response.end(JSON.stringify({ error: breakOff }));
    for (const { name, input = {} } of toolCalls)
      say({ tool_calls: [{ id: `call_${++this.callIds}`, function: { index: 0, name, arguments: input } }] });
    const counts = { prompt_eval_count: PROMPT_TOKENS, eval_count: pieces.length + toolCalls.length };
    if (finishReason) say({}, { done: true, done_reason: finishReason, ...counts });
    response.end();
  }

  private async stream(request: ChatRequest, reply: ModelReply, response: ServerResponse): Promise<void> {
    const { reasoning, text = [], tokens = 0, toolCalls = [], breakOff } = reply;
    const head = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1_700_000_000, model: request.model };
    const frame = (body: object): string => `data: ${JSON.stringify(body)}\n\n`;
    const chunk = (delta: object, finish: string | null = null): string =>
      frame({ ...head, choices: [{ index: 0, delta, finish_reason: finish }] });
    const write = (frames: string): Promise<unknown> =>
      new Promise((resolve, reject) => response.write(frames, (error) => (error ? reject(error) : resolve(undefined))));

    response.writeHead(200, { 'content-type': 'text/event-stream' });
    await write(chunk({ role: 'assistant', content: toolCalls.length > 0 ? null : '', refusal: null }));
    if (reasoning) await write(chunk({ reasoning }));
    const pieces = typeof text === 'string' ? text.split(/(?<= )/) : text;
    for (const content of pieces) await write(chunk({ content }));
    for (let left = tokens; left > 0; left -= TOKENS_PER_WRITE) {
      await write(chunk({ content: TOKEN }).repeat(Math.min(left, TOKENS_PER_WRITE)));
    }
    await reply.hold;
    if (breakOff === true) return void response.destroy();
    if (breakOff) return void response.end(frame({ error: { message: breakOff, type: 'server_error' } }));

    for (const [index, { name, input = {} }] of toolCalls.entries()) {
      const whole = typeof input === 'string' ? input : JSON.stringify(input);
      const [first, ...rest] = ['', ...(whole.match(/.{1,5}/gsu) ?? [])];
      const call = { index, id: `call_${++this.callIds}`, type: 'function', function: { name, arguments: first } };
      await write(chunk({ tool_calls: [call] }));
      for (const piece of rest) await write(chunk({ tool_calls: [{ index, function: { arguments: piece } }] }));
    }
    const { finishReason = toolCalls.length > 0 ? 'tool_calls' : 'stop' } = reply;
    await write(chunk({}, finishReason));
    const written = pieces.length + tokens + toolCalls.length;
    const usage = { prompt_tokens: PROMPT_TOKENS, completion_tokens: written, total_tokens: PROMPT_TOKENS + written };
    if (request.stream_options?.include_usage) await write(frame({ ...head, choices: [], usage }));
    response.end('data: [DONE]\n\n');
  }
}

function refusal(message: string, status = 400): ModelReply {
  return { error: { status, message } };
}

/** Drops the oldest messages that do not fit in Ollama's context, or refuses the request if it forbids that. */
function fitToContext({ messages, options, truncate }: ChatRequest): ModelReply | undefined {
  const room = (options?.num_ctx ?? OLLAMA_CONTEXT_TOKENS) * CHARACTERS_PER_TOKEN;
  const fits = (): boolean => JSON.stringify(messages).length <= room;
  if (truncate === false && !fits()) return refusal('request exceeds the available context size, try increasing it');
  while (!fits() && messages.length > 1) messages.shift();
  return undefined;
}

/** What the real servers refuse. */
function faultIn({ model, messages, tools, stream }: ChatRequest, path: string): ModelReply | undefined {
  if (!path.endsWith('/v1/chat/completions') && path !== '/ollama/api/chat') return refusal('Unknown path', 404);
  if (!stream) return refusal('This server only streams');
  if (tools && model === 'llama3') return refusal('registry.ollama.ai/library/llama3:latest does not support tools');
  if (tools?.some((tool) => !/^[\w-]{1,64}$/.test(tool.function.name))) return refusal('A tool has an invalid name');
  const unanswered = new Set<string>();
  for (const { role, tool_calls: calls = [], tool_call_id: id } of [...messages, { role: 'user' } as ChatMessage]) {
    if (role === 'tool' ? !unanswered.delete(id!) : unanswered.size > 0)
      return refusal('Each tool call needs one result');
    for (const call of calls) unanswered.add(call.id);
  }
  return undefined;
}
