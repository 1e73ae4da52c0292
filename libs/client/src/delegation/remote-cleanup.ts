import { A2aClientError } from '../client.error.js';
import type { CallOptions } from '../client.options.js';
import type { Acceptance, RemoteAgent } from './delegation.types.js';

/** Begins the name of each step whose result is an `Acceptance`. */
export const ACCEPTANCE_STEP = 'remote-task:';

/** What an agent answers to a caller that it does not take for the task's own. */
const NOT_THE_OWNER = ['UNAUTHENTICATED', 'PERMISSION_DENIED', 'TASK_NOT_FOUND'];

/** Cancels a remote task, unless it is over. */
export async function cancelRemote(
  client: Pick<RemoteAgent, 'cancel'>,
  taskId: string,
  options: CallOptions,
): Promise<void> {
  await client.cancel(taskId, options).catch(throwUnlessOver);
}

/** Cancels from what was stored, and so without the delegation's headers. The client's own credentials may be enough. */
export async function cancelAccepted(
  client: Pick<RemoteAgent, 'cancel'>,
  { taskId, hasHeaders }: Extract<Acceptance, { taskId: string }>,
  wasWaiting: boolean,
): Promise<void> {
  await client.cancel(taskId, {}).catch((error: unknown) => {
    const needsHeaders = hasHeaders && error instanceof A2aClientError && NOT_THE_OWNER.includes(error.reason);
    if (!needsHeaders) return throwUnlessOver(error);
    // Otherwise it is left to the run, which cancels with the headers and logs its own failure.
    if (wasWaiting)
      throw new Error(`${error.agent}: Task ${taskId} cannot be canceled without the delegation's headers`);
  });
}

function throwUnlessOver(error: unknown): void {
  const reason = error instanceof A2aClientError && error.reason;
  if (reason !== 'TASK_NOT_CANCELABLE' && reason !== 'TASK_NOT_FOUND') throw error;
}
