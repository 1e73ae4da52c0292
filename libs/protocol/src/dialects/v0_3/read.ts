import { randomUUID } from 'node:crypto';
import type { Part, Role } from '../../model/message.js';
import type { SendMessageRequest } from '../../model/operations.js';
import type { PushConfig } from '../../model/push-config.js';
import type { Fields } from '../fields.js';
import { definedFields, readMessage, type MessageForm } from '../message-reader.js';

/** Marks a data part whose value was put under `value`, because 0.3 takes only objects. The official SDKs use it too. */
export const WRAPPED_DATA = 'data_part_compat';

const KINDS = ['text', 'file', 'data'] as const;
const kinds = new Map(KINDS.map((kind) => [kind, kind]));

function readPart(part: Fields): Part {
  const kind =
    part.choice('kind', kinds) ?? part.choice('type', kinds) ?? KINDS.find((name) => part.value(name) !== undefined);
  const metadata = part.record('metadata');
  switch (kind) {
    case 'text':
      return definedFields({ text: part.string('text') ?? part.missing('text'), metadata });
    case 'file':
      return definedFields({ ...readFile(part.requiredObject('file')), metadata });
    case 'data':
      return readData(part);
    default:
      throw part.invalid('', 'must hold one of text, file and data');
  }
}

function readFile(file: Fields): Part {
  const raw = file.base64('bytes');
  const url = file.text('uri');
  if ((raw === undefined) === (url === undefined)) throw file.invalid('', 'must hold exactly one of bytes and uri');
  return { raw, url, filename: file.text('name'), mediaType: file.text('mimeType') };
}

function readData(part: Fields): Part {
  const metadata = part.record('metadata');
  if (metadata?.[WRAPPED_DATA] !== true) {
    return definedFields({ data: part.value('data') ?? part.missing('data'), metadata });
  }
  const { [WRAPPED_DATA]: _marker, ...rest } = metadata;
  const data = part.requiredObject('data').value('value') ?? null;
  return Object.keys(rest).length > 0 ? { data, metadata: rest } : { data };
}

export const messageForm: MessageForm = {
  roles: new Map<unknown, Role>([
    ['user', 'ROLE_USER'],
    ['agent', 'ROLE_AGENT'],
  ]),
  readPart,
  defaultId: randomUUID,
};

export function readPushConfig(config: Fields): PushConfig {
  const authentication = config.object('authentication');
  return {
    id: config.id('id'),
    url: config.text('url') ?? config.missing('url'),
    token: config.text('token'),
    authentication: authentication && {
      scheme: authentication.strings('schemes')?.[0] ?? 'Bearer',
      credentials: authentication.text('credentials'),
    },
  };
}

export function readSend(params: Fields): SendMessageRequest {
  const message = readMessage(params.requiredObject('message'), messageForm);
  // Some callers send a 0.1 body under the 0.3 method names.
  message.contextId ??= params.id('sessionId');
  const configuration = params.object('configuration');
  const pushConfig = configuration?.object('pushNotificationConfig');
  return {
    message,
    configuration: configuration && {
      acceptedOutputModes: configuration.strings('acceptedOutputModes'),
      taskPushNotificationConfig: pushConfig && readPushConfig(pushConfig),
      historyLength: configuration.integer('historyLength', 0),
      returnImmediately: configuration.boolean('blocking') === false,
    },
    metadata: params.record('metadata'),
  };
}
