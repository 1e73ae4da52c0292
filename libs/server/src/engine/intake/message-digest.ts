import { isJsonObject, type SendMessageRequest } from '@a2a/protocol';
import { derivedKey } from '../../storage/keys.js';
import type { Call } from '../call.js';

/**
 * What a repeat of a message has in common with the first. Anonymous callers get none: one of them could otherwise
 * reach another's task by sending the same message.
 */
export function digestOf(
  { agent, caller }: Call,
  request: SendMessageRequest,
  messageJson: string,
): string | undefined {
  if (caller.kind === 'anonymous') return undefined;
  const { message, metadata } = request;
  // The dialect fixes the order of every other key, but protobuf clients write maps in any order.
  const hasMaps = metadata || message.metadata || message.parts.some((part) => part.data || part.metadata);
  const content = hasMaps ? JSON.stringify([metadata, message], withSortedKeys) : messageJson;
  return derivedKey('message', agent.id, caller.kind, caller.id, content);
}

function withSortedKeys(_key: string, value: unknown): unknown {
  return isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
