import type { SendMessageRequest, SendMessageResponse, StreamResponse } from '@a2a/protocol';
import { HttpCaller } from './http.js';
import type { Transport } from './transport.js';

export interface RpcReply<T> {
  result: T;
  error?: unknown;
}

export const envelope = (method: string, params: object, id = 1): object => ({ jsonrpc: '2.0', id, method, params });

export function resultOf<T>({ result, error }: RpcReply<T>): T {
  if (error) throw new Error(`The agent refused: ${JSON.stringify(error)}`);
  return result;
}

export class JsonRpcCaller extends HttpCaller implements Transport {
  async call<T>(method: string, params: object): Promise<T> {
    return resultOf(await this.json<RpcReply<T>>('/', envelope(method, params)));
  }

  async results<T>(method: string, params: object): Promise<T[]> {
    return (await this.events<RpcReply<T>>('/', envelope(method, params))).map(resultOf);
  }

  send(request: SendMessageRequest): Promise<SendMessageResponse> {
    return this.call('SendMessage', request);
  }

  stream(request: SendMessageRequest): Promise<StreamResponse[]> {
    return this.results('SendStreamingMessage', request);
  }
}
