import type { AgentCard } from '../../model/card.js';
import type { Message } from '../../model/message.js';
import type { PushConfig } from '../../model/push-config.js';
import { stateName, TaskState, type Artifact, type Task, type TaskStatus } from '../../model/task.js';
import { partWriter, writeWebhook } from '../v0_3/write.js';

/** Clients of 0.1 fail on the states that came later, so they get the nearest that they know. */
const NEAREST_STATES: Partial<Record<TaskState, TaskState>> = {
  [TaskState.Rejected]: TaskState.Failed,
  [TaskState.AuthRequired]: TaskState.InputRequired,
};

const writePart = partWriter('type');

function writeMessage({ role, parts, metadata }: Message): object {
  return { role: role === 'ROLE_USER' ? 'user' : 'agent', parts: parts.map(writePart), metadata };
}

export function writeStatus({ state, message, timestamp }: TaskStatus): object {
  return { state: stateName(NEAREST_STATES[state] ?? state), message: message && writeMessage(message), timestamp };
}

export function writeArtifact({ name, description, parts, metadata }: Artifact, index: number): object {
  return { name, description, parts: parts.map(writePart), metadata, index };
}

export function writeTask({ id, contextId, status, artifacts, history, metadata }: Task): object {
  return {
    id,
    sessionId: contextId,
    status: writeStatus(status),
    artifacts: artifacts?.map(writeArtifact),
    history: history?.map(writeMessage),
    metadata,
  };
}

export function writePushConfig({ taskId, id: _id, ...config }: PushConfig): object {
  return { id: taskId, pushNotificationConfig: writeWebhook(config) };
}

/** Adds the 0.1 fields to a 1.0 card. */
export function writeCard(card: AgentCard): object {
  const schemes = Object.values(card.securitySchemes ?? {}).map(
    (scheme) => scheme.httpAuthSecurityScheme?.scheme ?? (scheme.apiKeySecurityScheme ? 'ApiKey' : 'OAuth2'),
  );
  return {
    ...card,
    url: card.supportedInterfaces.find(({ protocolVersion }) => protocolVersion === '0.1')?.url,
    authentication: schemes.length > 0 ? { schemes } : undefined,
  };
}
