import { readEvent, readTask, type PushConfig, type SendMessageRequest, type StreamResponse } from '@a2a/protocol';
import { randomUUID } from 'node:crypto';
import { RpcCaller } from '../../../support/index.js';
import { Socket } from './socket.js';
import { headersOf, type Target, type Way } from './way.js';

interface Rpc {
  call<Result>(method: string, params: unknown): Promise<Result>;
  stream(method: string, params: unknown): AsyncIterable<unknown>;
}

export async function overSocket(target: Target, protocols?: string[]): Promise<Rpc> {
  const socket = await Socket.open(target, protocols);
  return {
    call: (method, params) => socket.call(method, params),
    stream: (method, params) => socket.results(socket.request(method, params)),
  };
}

export function overHttp(target: Target): Rpc {
  const rpc = new RpcCaller(target.url, { 'a2a-version': undefined, ...headersOf(target) });
  return {
    async call<Result>(method: string, params: unknown) {
      const response = await rpc.request(method, params);
      const text = await response.text();
      const { result } = JSON.parse(text) as { result?: Result };
      if (result === undefined) throw new Error(`HTTP ${response.status}: ${text}`);
      return result;
    },
    async *stream(method, params) {
      const stream = await rpc.open(method, params);
      for (let frame; (frame = await stream.next());) {
        if (frame.data.error) throw new Error(frame.data.error.message);
        yield frame.data.result;
      }
    },
  };
}

async function* eventsOf(results: AsyncIterable<unknown>): AsyncGenerator<StreamResponse> {
  for await (const result of results) yield readEvent(result);
}

export function currentWay(rpc: Rpc): Way {
  return {
    send: (request) => rpc.call('SendMessage', request),
    stream: (request) => eventsOf(rpc.stream('SendStreamingMessage', request)),
    subscribe: (id) => eventsOf(rpc.stream('SubscribeToTask', { id })),
    get: (id) => rpc.call('GetTask', { id }),
    cancel: (id) => rpc.call('CancelTask', { id }),
    async watch(taskId, url) {
      const { id } = await rpc.call<PushConfig>('CreateTaskPushNotificationConfig', { taskId, url });
      return (await rpc.call<PushConfig>('GetTaskPushNotificationConfig', { taskId, id })).url;
    },
  };
}

export function originalWay(rpc: Rpc): Way {
  const paramsOf = ({ message: { taskId, contextId, parts, metadata } }: SendMessageRequest): object => {
    const tagged = parts.map(({ text, data, raw, filename: name, mediaType: mimeType }) => {
      if (raw !== undefined) return { type: 'file', file: { bytes: raw, name, mimeType } };
      return text === undefined ? { type: 'data', data } : { type: 'text', text };
    });
    return { id: taskId ?? randomUUID(), sessionId: contextId, message: { role: 'user', parts: tagged, metadata } };
  };
  return {
    send: async (request) => readEvent(await rpc.call('tasks/send', paramsOf(request))),
    stream: (request) => eventsOf(rpc.stream('tasks/sendSubscribe', paramsOf(request))),
    subscribe: (id) => eventsOf(rpc.stream('tasks/resubscribe', { id })),
    get: async (id) => readTask(await rpc.call('tasks/get', { id })),
    cancel: async (id) => readTask(await rpc.call('tasks/cancel', { id })),
    async watch(id, url) {
      await rpc.call('tasks/pushNotification/set', { id, pushNotificationConfig: { url } });
      const config = await rpc.call<{ pushNotificationConfig: PushConfig }>('tasks/pushNotification/get', { id });
      return config.pushNotificationConfig.url;
    },
  };
}
