import type { SendMessageRequest, SendMessageResponse, StreamResponse } from '@a2a/protocol';
import { once } from 'node:events';
import { WebSocket } from 'ws';
import { TOKEN } from './http.js';
import { envelope, resultOf, type RpcReply } from './json-rpc.js';
import type { Transport } from './transport.js';

type Reply = RpcReply<StreamResponse> & { id: number };

/** All callers share one connection. */
export class WebSocketCaller implements Transport {
  private readonly listeners = new Map<number, (reply: Reply) => void>();
  private lastId = 0;

  private constructor(readonly socket: WebSocket) {
    socket.on('message', (data: Buffer) => {
      const reply = JSON.parse(data.toString()) as Reply;
      this.listeners.get(reply.id)?.(reply);
    });
  }

  static async connect({ url }: { url: string }): Promise<WebSocketCaller> {
    const socket = new WebSocket(`${url}/ws`, 'a2a.v1', { headers: { authorization: `Bearer ${TOKEN}` } });
    await once(socket, 'open');
    return new WebSocketCaller(socket);
  }

  async send(request: SendMessageRequest): Promise<SendMessageResponse> {
    return resultOf((await this.replies('SendMessage', request, () => true))[0]);
  }

  async stream(request: SendMessageRequest): Promise<StreamResponse[]> {
    return (await this.replies('SendStreamingMessage', request, ({ statusUpdate }) => !!statusUpdate)).map(resultOf);
  }

  private replies(method: string, params: object, isLast: (result: StreamResponse) => boolean): Promise<Reply[]> {
    const id = ++this.lastId;
    const replies: Reply[] = [];
    this.socket.send(JSON.stringify(envelope(method, params, id)));
    return new Promise((resolve) => {
      this.listeners.set(id, (reply) => {
        replies.push(reply);
        if (!reply.error && !isLast(reply.result)) return;
        this.listeners.delete(id);
        resolve(replies);
      });
    });
  }
}
