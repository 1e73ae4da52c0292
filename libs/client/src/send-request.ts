import type { AgentCard, PushConfig, SendMessageRequest } from '@a2a/protocol';
import { randomUUID } from 'node:crypto';
import type { CallOptions, MessageInput, SendOptions } from './client.options.js';

/** Builds a send once the card is known. Every request that it builds carries the same message id. */
export function sendRequestOf(
  input: MessageInput,
  options: SendOptions,
  defaultListener: PushConfig | undefined,
): (card: AgentCard) => SendMessageRequest {
  const { skillId, taskId, contextId, extensions, referenceTaskIds, messageId = randomUUID() } = options;
  const { acceptedOutputModes, historyLength, returnImmediately, listener } = options;
  const parts = typeof input === 'string' ? [{ text: input }] : input;
  const metadata = skillId === undefined ? options.metadata : { ...options.metadata, skillId };
  return ({ capabilities }) => {
    // With an id of its own, an answer replaces the config that the task's first message made instead of adding one.
    const standing =
      capabilities.pushNotifications && defaultListener ? { id: 'listener', ...defaultListener } : undefined;
    const taskPushNotificationConfig = (listener ?? standing) || undefined;
    return {
      message: { messageId, role: 'ROLE_USER', taskId, contextId, parts, metadata, extensions, referenceTaskIds },
      configuration: { acceptedOutputModes, historyLength, returnImmediately, taskPushNotificationConfig },
    };
  };
}

export function callOptionsOf({ signal, timeoutMs, headers, extensions }: SendOptions): CallOptions {
  return {
    signal,
    timeoutMs,
    headers: extensions?.length ? { ...headers, 'A2A-Extensions': extensions.join(',') } : headers,
  };
}
