import * as sdk from '@a2a-js/sdk';
import { A2AService } from '@a2a-js/sdk/server/grpc';
import type { SendMessageRequest, SendMessageResponse, StreamResponse } from '@a2a/protocol';
import { Client, credentials, Metadata } from '@grpc/grpc-js';
import { once } from 'node:events';
import { TOKEN } from './http.js';
import type { Transport } from './transport.js';

const HEADERS = Metadata.fromHttp2Headers({ authorization: `Bearer ${TOKEN}`, 'a2a-version': '1.0' });

export class GrpcCaller implements Transport {
  readonly client: Client;

  constructor(port: string) {
    this.client = new Client(`127.0.0.1:${port}`, credentials.createInsecure());
  }

  send(request: SendMessageRequest): Promise<SendMessageResponse> {
    const { path, requestSerialize, responseDeserialize } = A2AService.sendMessage;
    const message = sdk.SendMessageRequest.fromJSON(request);
    return new Promise((resolve, reject) => {
      this.client.makeUnaryRequest(path, requestSerialize, responseDeserialize, message, HEADERS, (error, reply) =>
        error ? reject(error) : resolve(sdk.SendMessageResponse.toJSON(reply!) as SendMessageResponse),
      );
    });
  }

  async stream(request: SendMessageRequest): Promise<StreamResponse[]> {
    const { path, requestSerialize, responseDeserialize } = A2AService.sendStreamingMessage;
    const message = sdk.SendMessageRequest.fromJSON(request);
    const call = this.client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, message, HEADERS);
    const events: StreamResponse[] = [];
    call.on('data', (event: sdk.StreamResponse) => events.push(sdk.StreamResponse.toJSON(event) as StreamResponse));
    await once(call, 'end');
    return events;
  }
}
