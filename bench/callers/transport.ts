import type { SendMessageRequest, SendMessageResponse, StreamResponse } from '@a2a/protocol';

/** A way of calling an agent. Its requests and replies are the model's, whatever is on the wire. */
export interface Transport {
  send(request: SendMessageRequest): Promise<SendMessageResponse>;
  stream(request: SendMessageRequest): Promise<StreamResponse[]>;
}
