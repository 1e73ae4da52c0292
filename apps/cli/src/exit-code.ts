import type { A2aClientError, TaskState } from 'nest-a2a/client/plain';

export const ExitCode = {
  Success: 0,
  Failed: 1,
  Usage: 2,
  Waiting: 3,
  Unreachable: 4,
  Refused: 5,
  Canceled: 6,
  Working: 7,
  Interrupted: 130,
} as const;

/** A mistake in the arguments, in a file that they name, or in what is installed. */
export class UsageError extends Error {}

const BY_STATE: Record<TaskState, number> = {
  TASK_STATE_SUBMITTED: ExitCode.Working,
  TASK_STATE_WORKING: ExitCode.Working,
  TASK_STATE_COMPLETED: ExitCode.Success,
  TASK_STATE_FAILED: ExitCode.Failed,
  TASK_STATE_REJECTED: ExitCode.Failed,
  TASK_STATE_CANCELED: ExitCode.Canceled,
  TASK_STATE_INPUT_REQUIRED: ExitCode.Waiting,
  TASK_STATE_AUTH_REQUIRED: ExitCode.Waiting,
};

export function exitCodeOfState(state: TaskState): number {
  return BY_STATE[state];
}

export function exitCodeOf(error: unknown): number {
  if (error instanceof UsageError) return ExitCode.Usage;
  // By name, since importing the class would slow every start, `--help` included.
  const { name, transient, reason } = error as A2aClientError;
  if (name !== 'A2aClientError') return ExitCode.Failed;
  return transient || reason === 'CARD_NOT_FOUND' ? ExitCode.Unreachable : ExitCode.Refused;
}
