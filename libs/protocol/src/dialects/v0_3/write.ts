import { isJsonObject } from '../../json.js';
import type { StreamResponse } from '../../model/event.js';
import type { Message, Part } from '../../model/message.js';
import type { PushConfig } from '../../model/push-config.js';
import { stateName, type Artifact, type Task, type TaskStatus } from '../../model/task.js';
import { WRAPPED_DATA } from './read.js';

/** The old dialects' parts differ only in the name of their tag. */
export function partWriter(tag: 'kind' | 'type'): (part: Part) => object {
  return ({ text, raw, url, data, filename, mediaType, metadata }) => {
    if (text !== undefined) return { [tag]: 'text', text, metadata };
    if (data === undefined) {
      return { [tag]: 'file', file: { bytes: raw, uri: url, name: filename, mimeType: mediaType }, metadata };
    }
    if (isJsonObject(data)) return { [tag]: 'data', data, metadata };
    return { [tag]: 'data', data: { value: data }, metadata: { ...metadata, [WRAPPED_DATA]: true } };
  };
}

const writePart = partWriter('kind');

function writeMessage(message: Message): object {
  const role = message.role === 'ROLE_USER' ? 'user' : 'agent';
  return { kind: 'message', ...message, role, parts: message.parts.map(writePart) };
}

function writeArtifact(artifact: Artifact): object {
  return { ...artifact, parts: artifact.parts.map(writePart) };
}

function writeStatus({ state, message, timestamp }: TaskStatus): object {
  return { state: stateName(state), message: message && writeMessage(message), timestamp };
}

export function writeTask(task: Task): object {
  return {
    kind: 'task',
    ...task,
    status: writeStatus(task.status),
    artifacts: task.artifacts?.map(writeArtifact),
    history: task.history?.map(writeMessage),
  };
}

export function writeEvent({ task, message, statusUpdate, artifactUpdate }: StreamResponse, final = false): unknown {
  if (artifactUpdate) {
    return { kind: 'artifact-update', ...artifactUpdate, artifact: writeArtifact(artifactUpdate.artifact) };
  }
  if (statusUpdate) return { kind: 'status-update', ...statusUpdate, status: writeStatus(statusUpdate.status), final };
  return task ? writeTask(task) : message && writeMessage(message);
}

export function writeWebhook({ authentication, ...config }: PushConfig): object {
  return {
    ...config,
    authentication: authentication && { schemes: [authentication.scheme], credentials: authentication.credentials },
  };
}

export function writePushConfig({ taskId, ...config }: PushConfig): object {
  return { taskId, pushNotificationConfig: writeWebhook(config) };
}
