import type { Part, TaskState, TaskStatus } from '@a2a/protocol';
import { randomUUID } from 'node:crypto';
import { idOf, type TaskHead } from '../storage/tasks/task-record.js';

export function statusNow(state: TaskState): TaskStatus {
  return { state, timestamp: new Date().toISOString() };
}

/** A status, with the agent's message if there are parts for one. */
export function statusOf(task: TaskHead, state: TaskState, parts?: Part[]): TaskStatus {
  const status = statusNow(state);
  if (parts?.length) {
    status.message = {
      messageId: randomUUID(),
      contextId: task.contextId,
      taskId: idOf(task),
      role: 'ROLE_AGENT',
      parts,
    };
  }
  return status;
}
