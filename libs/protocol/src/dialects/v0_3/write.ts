import { isJsonObject } from '../../json.js';
import type { StreamResponse } from '../../model/event.js';
import type { Message, Part } from '../../model/message.js';
import type { PushConfig } from '../../model/push-config.js';
import { stateName, type Artifact, type Task, type TaskStatus } from '../../model/task.js';
import { WRAPPED_DATA } from './read.js';

function writePart({ text, raw, url, data, filename, mediaType, metadata }: Part): object {
  if (text !== undefined) return { kind: 'text', text, metadata };
  if (data === undefined) {
    return { kind: 'file', file: { bytes: raw, uri: url, name: filename, mimeType: mediaType }, metadata };
  }
  if (isJsonObject(data)) return { kind: 'data', data, metadata };
  return { kind: 'data', data: { value: data }, metadata: { ...metadata, [WRAPPED_DATA]: true } };
}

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

export function writePushConfig({ taskId, authentication, ...config }: PushConfig): object {
  return {
    taskId,
    pushNotificationConfig: {
      ...config,
      authentication: authentication && { schemes: [authentication.scheme], credentials: authentication.credentials },
    },
  };
}
