import type { Operation } from '../../model/operations.js';
import { isActive } from '../../model/task.js';
import type { Dialect } from '../dialect.js';
import { v1 } from '../v1/v1.dialect.js';
import { writeCard } from './card.js';
import { readPushConfig, readSend } from './read.js';
import { writeEvent, writePushConfig, writeTask } from './write.js';

const { get, cancel, subscribe, extendedCard } = v1.read;

export const v0_3: Dialect = {
  version: '0.3',
  methods: new Map<string, Operation>([
    ['message/send', 'send'],
    ['message/stream', 'stream'],
    ['tasks/get', 'get'],
    ['tasks/cancel', 'cancel'],
    ['tasks/resubscribe', 'subscribe'],
    ['tasks/pushNotificationConfig/set', 'createPushConfig'],
    ['tasks/pushNotificationConfig/get', 'getPushConfig'],
    ['tasks/pushNotificationConfig/list', 'listPushConfigs'],
    ['tasks/pushNotificationConfig/delete', 'deletePushConfig'],
    ['agent/getAuthenticatedExtendedCard', 'extendedCard'],
  ]),
  read: {
    get,
    cancel,
    subscribe,
    extendedCard,
    send: readSend,
    stream: readSend,
    createPushConfig: (params) => ({
      ...readPushConfig(params.requiredObject('pushNotificationConfig')),
      taskId: params.requiredId('taskId'),
    }),
    getPushConfig: (params) => ({ taskId: params.requiredId('id'), id: params.id('pushNotificationConfigId') }),
    listPushConfigs: (params) => ({ taskId: params.requiredId('id') }),
    deletePushConfig: (params) => ({
      taskId: params.requiredId('id'),
      id: params.requiredId('pushNotificationConfigId'),
    }),
  },
  write: {
    send: writeEvent,
    get: writeTask,
    cancel: writeTask,
    createPushConfig: writePushConfig,
    getPushConfig: writePushConfig,
    listPushConfigs: ({ configs }) => configs.map(writePushConfig),
    deletePushConfig: () => null,
    extendedCard: writeCard,
  },
  writeEvent(event, final) {
    const { task } = event;
    if (!task || !final || isActive(task.status.state)) return [writeEvent(event, final)];
    // Only a status update can carry `final`, which 0.3 clients wait for.
    const statusUpdate = { taskId: task.id, contextId: task.contextId, status: task.status };
    return [writeTask(task), writeEvent({ statusUpdate }, true)];
  },
};
