import type { SendMessageRequest, StreamResponse, Task } from '@a2a/protocol';

export interface Target {
  /** The agent's endpoint. */
  url: string;
  token?: string;
  headers?: Record<string, string>;
}

/** One binding in one dialect. Requests and replies are the model's, and a refusal is an error with the agent's words. */
export interface Way {
  send(request: SendMessageRequest): Promise<StreamResponse>;
  stream(request: SendMessageRequest): AsyncGenerator<StreamResponse>;
  subscribe(id: string): AsyncGenerator<StreamResponse>;
  get(id: string): Promise<Task>;
  cancel(id: string): Promise<Task>;
  /** Sets a webhook, and gives its URL as the agent then has it. */
  watch(taskId: string, url: string): Promise<string>;
}

export function headersOf({ token, headers }: Target): Record<string, string> {
  return { ...(token && { authorization: `Bearer ${token}` }), ...headers };
}
