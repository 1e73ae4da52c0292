import type { Part, Role } from '../../model/message.js';
import type { Operation, PageRequest, SendMessageRequest, TaskRequest } from '../../model/operations.js';
import type { PushConfig } from '../../model/push-config.js';
import { TaskState } from '../../model/task.js';
import type { Dialect } from '../dialect.js';
import type { Fields } from '../fields.js';
import { definedFields, readMessage, type MessageForm } from '../message-reader.js';

const MAX_PAGE_SIZE = 100;

/** ProtoJSON gives an enum by name or by number, and number 0 means that it is not set. */
function protoEnum<T extends string>(unspecified: string, names: T[]): Map<unknown, T> {
  const entries = [undefined, ...names].flatMap((name, number) => [
    [name ?? unspecified, name],
    [number, name],
  ]);
  return new Map(entries as [unknown, T][]);
}

export const states = protoEnum('TASK_STATE_UNSPECIFIED', Object.values(TaskState));

export const messageForm: MessageForm = {
  roles: protoEnum<Role>('ROLE_UNSPECIFIED', ['ROLE_USER', 'ROLE_AGENT']),
  readPart(part: Fields): Part {
    const content: Part = definedFields({
      text: part.string('text'),
      raw: part.base64('raw'),
      url: part.text('url'),
      data: part.value('data'),
    });
    const kinds = Object.keys(content).length;
    if (kinds === 0 && part.isNull('data')) content.data = null;
    else if (kinds !== 1) throw part.invalid('', 'must hold exactly one of text, raw, url and data');
    const about = {
      filename: part.text('filename'),
      mediaType: part.text('mediaType'),
      metadata: part.record('metadata'),
    };
    return Object.assign(content, definedFields(about));
  },
};

function readPushConfig(config: Fields): PushConfig {
  const authentication = config.object('authentication');
  return {
    id: config.id('id'),
    url: config.text('url') ?? config.missing('url'),
    token: config.text('token'),
    authentication: authentication && {
      scheme: authentication.text('scheme') ?? authentication.missing('scheme'),
      credentials: authentication.text('credentials'),
    },
  };
}

function readSend(params: Fields): SendMessageRequest {
  const configuration = params.object('configuration');
  const pushConfig = configuration?.object('taskPushNotificationConfig');
  return {
    message: readMessage(params.requiredObject('message'), messageForm),
    configuration: configuration && {
      acceptedOutputModes: configuration.strings('acceptedOutputModes'),
      taskPushNotificationConfig: pushConfig && readPushConfig(pushConfig),
      historyLength: configuration.integer('historyLength', 0),
      returnImmediately: configuration.boolean('returnImmediately'),
    },
    metadata: params.record('metadata'),
  };
}

const readTaskId = (params: Fields): TaskRequest => ({ id: params.requiredId('id') });

const readPage = (params: Fields, minSize: number): PageRequest => ({
  pageSize: params.integer('pageSize', minSize, MAX_PAGE_SIZE) || undefined,
  pageToken: params.text('pageToken'),
});

export const v1: Dialect = {
  version: '1.0',
  methods: new Map<string, Operation>([
    ['SendMessage', 'send'],
    ['SendStreamingMessage', 'stream'],
    ['GetTask', 'get'],
    ['ListTasks', 'list'],
    ['CancelTask', 'cancel'],
    ['SubscribeToTask', 'subscribe'],
    ['CreateTaskPushNotificationConfig', 'createPushConfig'],
    ['GetTaskPushNotificationConfig', 'getPushConfig'],
    ['ListTaskPushNotificationConfigs', 'listPushConfigs'],
    ['DeleteTaskPushNotificationConfig', 'deletePushConfig'],
    ['GetExtendedAgentCard', 'extendedCard'],
  ]),
  read: {
    send: readSend,
    stream: readSend,
    get: (params) => ({ id: params.requiredId('id'), historyLength: params.integer('historyLength', 0) }),
    list: (params) => ({
      ...readPage(params, 1),
      contextId: params.id('contextId'),
      status: params.choice('status', states),
      historyLength: params.integer('historyLength', 0),
      statusTimestampAfter: params.timestamp('statusTimestampAfter'),
      includeArtifacts: params.boolean('includeArtifacts'),
    }),
    cancel: readTaskId,
    subscribe: readTaskId,
    createPushConfig: (params) => ({ ...readPushConfig(params), taskId: params.requiredId('taskId') }),
    getPushConfig: (params) => ({ taskId: params.requiredId('taskId'), id: params.requiredId('id') }),
    listPushConfigs: (params) => ({ taskId: params.requiredId('taskId'), ...readPage(params, 0) }),
    deletePushConfig: (params) => ({ taskId: params.requiredId('taskId'), id: params.requiredId('id') }),
    extendedCard: () => ({}),
  },
  write: {},
  writeEvent: (event) => [event],
};
