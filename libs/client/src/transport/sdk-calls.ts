import * as sdk from '@a2a-js/sdk';
import type { Client, RequestOptions } from '@a2a-js/sdk/client';
import {
  readCard,
  readEvent,
  readTask,
  type AgentCard,
  type GetTaskRequest,
  type ListTasksRequest,
  type ListTasksResponse,
  type PushConfig,
  type PushConfigRequest,
  type SendMessageRequest,
  type SendMessageResponse,
  type Task,
} from '@a2a/protocol';
import type { SdkCall } from './connection.js';

type Unary<T> = SdkCall<Promise<T>>;
export type StreamingCall = SdkCall<AsyncGenerator<sdk.StreamResponse>>;
type RequestFor = (card: AgentCard) => SendMessageRequest;

/** A stream's first event repeats the message, and in REST under 0.3 no event over 4 MiB can be read. */
const MAX_STREAMED_MESSAGE = 2 ** 20;

const repeatable = <T>(run: (client: Client, options: RequestOptions) => T): SdkCall<T> => ({ run, repeatable: true });
const taskOf = (task: sdk.Task): Task => readTask(sdk.Task.toJSON(task));
const pushConfigOf = (config: sdk.TaskPushNotificationConfig): PushConfig =>
  sdk.TaskPushNotificationConfig.toJSON(config) as PushConfig;

function sdkRequestOf(request: SendMessageRequest): sdk.SendMessageRequest {
  const converted = sdk.SendMessageRequest.fromJSON(request);
  // The SDK takes a null value for a missing one.
  converted.message?.parts.forEach((part, index) => {
    if (request.message.parts[index].data === null) part.content = { $case: 'data', value: null };
  });
  return converted;
}

/** The SDK's operations in the plain model. */
export const sdkCalls = {
  send: (requestFor: RequestFor, repeatable: boolean): Unary<SendMessageResponse> => ({
    repeatable,
    async run(client, options, card) {
      const result = await client.sendMessage(sdkRequestOf(requestFor(card)), options);
      return 'messageId' in result ? readEvent({ message: sdk.Message.toJSON(result) }) : { task: taskOf(result) };
    },
  }),

  stream: (requestFor: RequestFor, repeatable: boolean): StreamingCall => ({
    repeatable,
    async *run(client, options, card) {
      const { message, configuration } = requestFor(card);
      // Without a stream the send must not wait, so that its task can be followed.
      const returnImmediately = !card.capabilities.streaming || JSON.stringify(message).length > MAX_STREAMED_MESSAGE;
      const request = sdkRequestOf({ message, configuration: { ...configuration, returnImmediately } });
      if (!returnImmediately) return yield* client.sendMessageStream(request, options);
      const value = await client.sendMessage(request, options);
      yield { payload: 'messageId' in value ? { $case: 'message', value } : { $case: 'task', value } };
    },
  }),

  subscribe: (id: string): StreamingCall =>
    repeatable((client, options) => client.resubscribeTask(sdk.SubscribeToTaskRequest.fromJSON({ id }), options)),

  get: (request: GetTaskRequest): Unary<Task> =>
    repeatable((client, options) => client.getTask(sdk.GetTaskRequest.fromJSON(request), options).then(taskOf)),

  cancel: (id: string): Unary<Task> =>
    repeatable((client, options) => client.cancelTask(sdk.CancelTaskRequest.fromJSON({ id }), options).then(taskOf)),

  list: (request: ListTasksRequest): Unary<ListTasksResponse> =>
    repeatable(async (client, options) => {
      const page = await client.listTasks(sdk.ListTasksRequest.fromJSON(request), options);
      return { ...page, tasks: page.tasks.map(taskOf) };
    }),

  extendedCard: (): Unary<AgentCard> =>
    repeatable(async (client, options) => readCard(sdk.AgentCard.toJSON(await client.getAgentCard(options)))),

  createPushConfig: (config: PushConfig): Unary<PushConfig> => ({
    repeatable: config.id !== undefined,
    run: (client, options) =>
      client
        .createTaskPushNotificationConfig(sdk.TaskPushNotificationConfig.fromJSON(config), options)
        .then(pushConfigOf),
  }),

  getPushConfig: (request: PushConfigRequest): Unary<PushConfig> =>
    repeatable((client, options) =>
      client
        .getTaskPushNotificationConfig(sdk.GetTaskPushNotificationConfigRequest.fromJSON(request), options)
        .then(pushConfigOf),
    ),

  listPushConfigs: (taskId: string): Unary<PushConfig[]> =>
    repeatable(async (client, options) => {
      const configs: PushConfig[] = [];
      let pageToken = '';
      do {
        const request = sdk.ListTaskPushNotificationConfigsRequest.fromJSON({ taskId, pageToken });
        const page = await client.listTaskPushNotificationConfig(request, options);
        configs.push(...page.configs.map(pushConfigOf));
        // The SDK's REST transport does not send the token, and so would get the same page for ever.
        pageToken = page.nextPageToken === pageToken ? '' : page.nextPageToken;
      } while (pageToken);
      return [...new Map(configs.map((config) => [config.id, config])).values()];
    }),

  deletePushConfig: (request: PushConfigRequest): Unary<void> =>
    repeatable((client, options) =>
      client.deleteTaskPushNotificationConfig(sdk.DeleteTaskPushNotificationConfigRequest.fromJSON(request), options),
    ),
};
