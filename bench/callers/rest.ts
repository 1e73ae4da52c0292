import type { SendMessageRequest, SendMessageResponse, StreamResponse } from '@a2a/protocol';
import { HttpCaller } from './http.js';
import type { Transport } from './transport.js';

export class RestCaller extends HttpCaller implements Transport {
  send(request: SendMessageRequest): Promise<SendMessageResponse> {
    return this.json('/message:send', request);
  }

  stream(request: SendMessageRequest): Promise<StreamResponse[]> {
    return this.events('/message:stream', request);
  }
}
