import * as sdk from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory, type Client } from '@a2a-js/sdk/client';
import { GrpcTransportFactory } from '@a2a-js/sdk/client/grpc';
import { LegacyJsonRpcTransport } from '@a2a-js/sdk/compat/v0_3/client';
import type { StreamResponse, Task } from '@a2a/protocol';
import { headersOf, type Target, type Way } from './way.js';

const FACTORIES = { JSONRPC: JsonRpcTransportFactory, 'HTTP+JSON': RestTransportFactory, GRPC: GrpcTransportFactory };

export type OfficialBinding = keyof typeof FACTORIES;

/** Finds its way by the card, as any caller does. */
export function officialClient(url: string, binding: OfficialBinding): Promise<Client> {
  return new ClientFactory({ transports: [new FACTORIES[binding]()] }).createFromUrl(`${url}/`);
}

export async function officialWay(target: Target, binding: OfficialBinding | '0.3'): Promise<Way> {
  const client =
    binding === '0.3'
      ? new LegacyJsonRpcTransport({ endpoint: target.url })
      : await officialClient(target.url, binding);
  const options = { serviceParameters: headersOf(target) };
  const taskOf = (task: sdk.Task): Task => sdk.Task.toJSON(task) as Task;
  async function* eventsOf(stream: AsyncIterable<sdk.StreamResponse>): AsyncGenerator<StreamResponse> {
    for await (const event of stream) yield sdk.StreamResponse.toJSON(event) as StreamResponse;
  }
  return {
    async send(request) {
      const params = sdk.SendMessageRequest.fromJSON({ ...request, configuration: request.configuration ?? {} });
      const result = await client.sendMessage(params, options);
      return (
        'status' in result ? { task: taskOf(result) } : { message: sdk.Message.toJSON(result) }
      ) as StreamResponse;
    },
    stream: (request) => eventsOf(client.sendMessageStream(sdk.SendMessageRequest.fromJSON(request), options)),
    subscribe: (id) => eventsOf(client.resubscribeTask({ id, tenant: '' }, options)),
    get: async (id) => taskOf(await client.getTask({ id, tenant: '' }, options)),
    cancel: async (id) => taskOf(await client.cancelTask(sdk.CancelTaskRequest.fromJSON({ id }), options)),
    async watch(taskId, url) {
      const config = sdk.TaskPushNotificationConfig.fromJSON({ taskId, url });
      const { id } = await client.createTaskPushNotificationConfig(config, options);
      return (await client.getTaskPushNotificationConfig({ taskId, id, tenant: '' }, options)).url;
    },
  };
}
