import type { Message, Part, Role } from '../model/message.js';
import type { Fields } from './fields.js';

/** What differs between the dialects' messages. */
export interface MessageForm {
  roles: ReadonlyMap<unknown, Role>;
  readPart(part: Fields): Part;
  /** Supplies an id where the dialect lets callers leave it out. */
  defaultId?(): string;
}

export function readMessage(message: Fields, form: MessageForm): Message {
  const messageId = message.id('messageId') ?? form.defaultId?.() ?? message.missing('messageId');
  const role = message.choice('role', form.roles) ?? message.missing('role');
  const parts = message.objects('parts', message.limits.parts).map((part) => form.readPart(part));
  if (parts.length === 0) throw message.invalid('parts', 'must hold at least one part');
  return {
    messageId,
    contextId: message.id('contextId'),
    taskId: message.id('taskId'),
    role,
    parts,
    metadata: message.record('metadata'),
    extensions: message.strings('extensions'),
    referenceTaskIds: message.strings('referenceTaskIds'),
  };
}

/** Drops the fields that are not set, so that a part compares equal to the literal that a reader would write. */
export function definedFields<T extends object>(value: T): T {
  const defined: Partial<T> = {};
  for (const key in value) if (value[key] !== undefined) defined[key] = value[key];
  return defined as T;
}
