import { once } from 'node:events';
import { WebSocket } from 'ws';
import { until, type RpcError } from '../../../support/index.js';
import { headersOf, type Target } from './way.js';

export interface SocketMessage {
  id?: unknown;
  result?: unknown;
  error?: RpcError;
  method?: string;
  params?: { id: unknown };
}

/** A WebSocket that keeps what it receives. The agent's shutdown closes it. */
export class Socket {
  readonly received: SocketMessage[] = [];
  /** The close code. */
  readonly closed: Promise<number>;
  private lastId = 0;

  private constructor(readonly ws: WebSocket) {
    ws.on('message', (text: Buffer) => this.received.push(JSON.parse(text.toString()) as SocketMessage));
    this.closed = new Promise((resolve) => ws.on('close', resolve));
  }

  static async open(target: Target, protocols: string[] = ['a2a.v1']): Promise<Socket> {
    const url = `${target.url.replace('http', 'ws')}/ws`;
    const socket = new Socket(new WebSocket(url, protocols, { headers: headersOf(target) }));
    await once(socket.ws, 'open');
    return socket;
  }

  /** Gives the request's id. */
  request(method: string, params?: unknown, more?: object): number {
    this.ws.send(JSON.stringify({ jsonrpc: '2.0', id: ++this.lastId, method, params, ...more }));
    return this.lastId;
  }

  /** The replies to a request, and its `ws/StreamEnd`. */
  about(id: unknown): SocketMessage[] {
    return this.received.filter((message) => message.id === id || message.params?.id === id);
  }

  reply(id: unknown, position = 0): Promise<SocketMessage> {
    return until(() => this.about(id).at(position));
  }

  async call<Result>(method: string, params?: unknown): Promise<Result> {
    return resultOf(await this.reply(this.request(method, params))) as Result;
  }

  /** Ends with `ws/StreamEnd`, or without the subprotocol with a result that is `final`. */
  async *results(id: number): AsyncGenerator<unknown> {
    for (let position = 0; ; position++) {
      const message = await this.reply(id, position);
      if (message.method === 'ws/StreamEnd') return;
      yield resultOf(message);
      if ((message.result as { final?: boolean }).final) return;
    }
  }
}

function resultOf({ result, error }: SocketMessage): unknown {
  if (error) throw new Error(error.message);
  return result;
}
