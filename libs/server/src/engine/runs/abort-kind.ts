import { TaskState } from '@a2a/protocol';
import type { AbortKind } from '../../skills/skill.error.js';

/** Why a run has lost its task, judged by what became of the task. One that was deleted counts as canceled. */
export function abortKindOf(task: { state: TaskState } | undefined): AbortKind {
  if (!task || task.state === TaskState.Canceled) return 'cancel';
  return task.state === TaskState.Failed ? 'failure' : 'handover';
}
