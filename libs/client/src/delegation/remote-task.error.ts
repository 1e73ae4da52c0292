import { stateName, textOf, type Task } from '@a2a/protocol';

/** A delegated task that failed, was rejected or was canceled. */
export class RemoteTaskError extends Error {
  override readonly name: string = 'RemoteTaskError';

  constructor(
    readonly agent: string,
    readonly task: Task,
  ) {
    const { state, message } = task.status;
    super(`${agent}: The task ended as ${stateName(state)}${message ? `: ${textOf(message)}` : ''}`);
  }
}
