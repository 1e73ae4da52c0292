import { randomUUID } from 'node:crypto';
import type { Operation, SendMessageRequest } from '../../model/operations.js';
import type { PushConfig } from '../../model/push-config.js';
import type { Dialect } from '../dialect.js';
import type { Fields } from '../fields.js';
import { readMessage } from '../message-reader.js';
import { messageForm, readPushConfig } from '../v0_3/read.js';
import { v1 } from '../v1/v1.dialect.js';
import { eventWriter } from './event-writer.js';
import { writeCard, writePushConfig, writeTask } from './write.js';

/** A task has one webhook in 0.1. Under the task's own id, each config replaces the one before. */
function readOnlyWebhook(config: Fields, taskId: string): PushConfig {
  return { ...readPushConfig(config), id: taskId };
}

function readSend(params: Fields): SendMessageRequest {
  const chosenTaskId = params.id('id') ?? randomUUID();
  const { role, parts, metadata } = readMessage(params.requiredObject('message'), messageForm);
  const webhook = params.object('pushNotification');
  return {
    chosenTaskId,
    message: { messageId: randomUUID(), contextId: params.id('sessionId'), role, parts, metadata },
    configuration: {
      acceptedOutputModes: params.strings('acceptedOutputModes'),
      taskPushNotificationConfig: webhook && readOnlyWebhook(webhook, chosenTaskId),
      historyLength: params.integer('historyLength', 0),
    },
    metadata: params.record('metadata'),
  };
}

const { get, cancel, subscribe } = v1.read;

export const v0_1: Dialect = {
  version: '0.1',
  methods: new Map<string, Operation>([
    ['tasks/send', 'send'],
    ['tasks/sendSubscribe', 'stream'],
    ['tasks/get', 'get'],
    ['tasks/cancel', 'cancel'],
    ['tasks/resubscribe', 'subscribe'],
    ['tasks/pushNotification/set', 'createPushConfig'],
    ['tasks/pushNotification/get', 'getPushConfig'],
  ]),
  read: {
    get,
    cancel,
    subscribe,
    send: readSend,
    stream: readSend,
    createPushConfig(params) {
      const taskId = params.requiredId('id');
      return { ...readOnlyWebhook(params.requiredObject('pushNotificationConfig'), taskId), taskId };
    },
    getPushConfig: (params) => ({ taskId: params.requiredId('id') }),
  },
  write: {
    send: ({ task }) => writeTask(task!),
    get: writeTask,
    cancel: writeTask,
    createPushConfig: writePushConfig,
    getPushConfig: writePushConfig,
    extendedCard: writeCard,
  },
  writeEvent: (event, final) => eventWriter('subscribe')(event, final),
  eventWriter,
};
