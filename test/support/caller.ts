import { randomUUID } from 'node:crypto';
import type { Message, Part, SendMessageRequest, StreamResponse, Task, TaskState } from '@a2a/protocol';
import { EventStream, type RpcError, type RpcReply } from './event-stream.js';
import { until } from './until.js';

/** A header set to undefined is left out. */
export type HeaderValues = Record<string, string | undefined>;

/** The params of a 1.0 send. `skill` is short for `metadata.skillId`, and other fields go into the message. */
export function message(
  content: string | Part[],
  { skill, configuration, ...fields }: Partial<Message> & Omit<SendMessageRequest, 'message'> & { skill?: string } = {},
): SendMessageRequest {
  const parts = typeof content === 'string' ? [{ text: content }] : content;
  const metadata = skill ? { skillId: skill, ...fields.metadata } : fields.metadata;
  return { message: { messageId: randomUUID(), role: 'ROLE_USER', parts, ...fields, metadata }, configuration };
}

/** Every text part of a task's artifacts, joined with nothing between. */
export function outputOf({ artifacts = [] }: Pick<Task, 'artifacts'>): string {
  return artifacts.flatMap(({ parts }) => parts.map(({ text }) => text ?? '')).join('');
}

/** Reads a 1.0 stream to its end. */
export async function eventsOf(stream: EventStream | Promise<EventStream>): Promise<StreamResponse[]> {
  return (await (await stream).all()).map(resultOf);
}

function resultOf<Result>({ result, error }: RpcReply<Result>): Result {
  if (error) throw new Error(`JSON-RPC error ${error.code}: ${error.message}`);
  return result;
}

/** JSON-RPC over plain fetch, so that tests see what is on the wire. It asks for A2A 1.0 unless told otherwise. */
export class RpcCaller {
  private lastId = 0;

  constructor(
    readonly url: string,
    private readonly headers: HeaderValues = {},
  ) {}

  with(headers: HeaderValues): RpcCaller {
    return new RpcCaller(this.url, { ...this.headers, ...headers });
  }

  as(bearerToken: string): RpcCaller {
    return this.with({ authorization: `Bearer ${bearerToken}` });
  }

  /** Sends the body as it is. */
  post(body: string | Uint8Array, signal?: AbortSignal): Promise<Response> {
    const entries = Object.entries({ 'content-type': 'application/json', 'a2a-version': '1.0', ...this.headers });
    return fetch(this.url, { method: 'POST', headers: entries.filter(([, value]) => value), body, signal });
  }

  request(method: string, params?: unknown, signal?: AbortSignal): Promise<Response> {
    return this.post(JSON.stringify({ jsonrpc: '2.0', id: ++this.lastId, method, params }), signal);
  }

  async reply<Result = unknown>(method: string, params?: unknown): Promise<RpcReply<Result>> {
    return (await (await this.request(method, params)).json()) as RpcReply<Result>;
  }

  /** The result. Throws if the reply is an error. */
  async call<Result = unknown>(method: string, params?: unknown): Promise<Result> {
    return resultOf(await this.reply<Result>(method, params));
  }

  /** The error. Throws if the reply is a result. */
  async refusal(method: string, params?: unknown): Promise<RpcError> {
    const { result, error } = await this.reply(method, params);
    if (!error) throw new Error(`${method} was not refused: ${JSON.stringify(result)}`);
    return error;
  }

  async open<Result = StreamResponse>(method: string, params?: unknown): Promise<EventStream<RpcReply<Result>>> {
    const response = await this.request(method, params);
    if (response.headers.get('content-type')?.startsWith('text/event-stream')) return new EventStream(response);
    throw new Error(`${method} opened no stream: HTTP ${response.status} ${await response.text()}`);
  }

  /** A blocking send, unless its configuration says otherwise. */
  async send(...args: Parameters<typeof message>): Promise<Task> {
    const result = await this.call<StreamResponse>('SendMessage', message(...args));
    if (!result.task) throw new Error(`The reply is not a task: ${JSON.stringify(result)}`);
    return result.task;
  }

  /** A send that returns as soon as the task exists. */
  start(...[content, fields]: Parameters<typeof message>): Promise<Task> {
    return this.send(content, { ...fields, configuration: { ...fields?.configuration, returnImmediately: true } });
  }

  stream(...args: Parameters<typeof message>): Promise<EventStream> {
    return this.open('SendStreamingMessage', message(...args));
  }

  subscribe(id: string, lastEventId?: string): Promise<EventStream> {
    return this.with({ 'last-event-id': lastEventId }).open('SubscribeToTask', { id });
  }

  get(id: string, historyLength?: number): Promise<Task> {
    return this.call('GetTask', { id, historyLength });
  }

  cancel(id: string): Promise<Task> {
    return this.call('CancelTask', { id });
  }

  untilState(id: string, state: TaskState, timeoutMs?: number): Promise<Task> {
    return until(async () => {
      const task = await this.get(id);
      if (task.status.state !== state) throw new Error(`The task is not ${state}: ${JSON.stringify(task.status)}`);
      return task;
    }, timeoutMs);
  }
}
