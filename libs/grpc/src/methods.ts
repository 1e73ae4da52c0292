import * as sdk from '@a2a-js/sdk';
import { A2AService } from '@a2a-js/sdk/server/grpc';
import { A2aError, type Operation } from '@a2a/protocol';
import type { MethodDefinition, ServiceDefinition } from '@grpc/grpc-js';
import { countValues } from './count-values.js';

type MethodName = keyof typeof A2AService;

interface ProtoJson {
  toJSON(message: never): unknown;
  fromJSON(json: unknown): unknown;
}

const Empty: ProtoJson = { toJSON: () => ({}), fromJSON: () => ({}) };
const Config = sdk.TaskPushNotificationConfig;

const SIGNATURES: Record<MethodName, [Operation, request: ProtoJson, response: ProtoJson]> = {
  sendMessage: ['send', sdk.SendMessageRequest, sdk.SendMessageResponse],
  sendStreamingMessage: ['stream', sdk.SendMessageRequest, sdk.StreamResponse],
  getTask: ['get', sdk.GetTaskRequest, sdk.Task],
  listTasks: ['list', sdk.ListTasksRequest, sdk.ListTasksResponse],
  cancelTask: ['cancel', sdk.CancelTaskRequest, sdk.Task],
  subscribeToTask: ['subscribe', sdk.SubscribeToTaskRequest, sdk.StreamResponse],
  createTaskPushNotificationConfig: ['createPushConfig', Config, Config],
  getTaskPushNotificationConfig: ['getPushConfig', sdk.GetTaskPushNotificationConfigRequest, Config],
  listTaskPushNotificationConfigs: [
    'listPushConfigs',
    sdk.ListTaskPushNotificationConfigsRequest,
    sdk.ListTaskPushNotificationConfigsResponse,
  ],
  deleteTaskPushNotificationConfig: ['deletePushConfig', sdk.DeleteTaskPushNotificationConfigRequest, Empty],
  getExtendedAgentCard: ['extendedCard', sdk.GetExtendedAgentCardRequest, sdk.AgentCard],
};

/** One method of the official service, between its bytes and the model. */
export class Method {
  readonly operation: Operation;
  readonly definition: MethodDefinition<unknown, unknown>;
  private readonly request: ProtoJson;
  private readonly response: ProtoJson;

  constructor(readonly name: MethodName) {
    [this.operation, this.request, this.response] = SIGNATURES[name];
    this.definition = A2AService[name] as MethodDefinition<unknown, unknown>;
  }

  countValues(bytes: Buffer): number {
    return this.unlessMalformed(() => countValues(this.operation, bytes));
  }

  decode(bytes: Buffer): { tenant?: string } {
    return this.unlessMalformed(
      () => this.request.toJSON(this.definition.requestDeserialize(bytes) as never) as { tenant?: string },
    );
  }

  encode(result: unknown): Buffer {
    const message = this.response.fromJSON(result);
    restoreNulls(message);
    return this.definition.responseSerialize(message);
  }

  private unlessMalformed<T>(read: () => T): T {
    try {
      return read();
    } catch {
      throw new A2aError(
        'INVALID_REQUEST',
        `The request is not the protobuf message that ${this.definition.path} takes`,
      );
    }
  }
}

export const METHODS = (Object.keys(SIGNATURES) as MethodName[]).map((name) => new Method(name));

const asIs = (bytes: Buffer): Buffer => bytes;

/** Handlers get the bytes, since the library would report a request that does not decode as the server's own fault. */
export const SERVICE: ServiceDefinition = Object.fromEntries(
  METHODS.map(({ name, definition }) => [name, { ...definition, requestDeserialize: asIs, responseSerialize: asIs }]),
);

const TOWARDS_PARTS = ['payload', 'value', 'tasks', 'status', 'message', 'history', 'artifacts', 'artifact'];

/** The SDK reads a part whose data is null as a part without content. */
function restoreNulls(holder: unknown): void {
  if (Array.isArray(holder)) return holder.forEach(restoreNulls);
  if (typeof holder !== 'object' || holder === null) return;
  if ('parts' in holder) {
    for (const part of holder.parts as sdk.Part[]) part.content ??= { $case: 'data', value: null };
  } else {
    for (const name of TOWARDS_PARTS) restoreNulls((holder as Record<string, unknown>)[name]);
  }
}
