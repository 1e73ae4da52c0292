import { A2aClientError } from '../client.error.js';
import type { RemoteAgent } from './delegation.types.js';

/** Begins the name of each step whose result is an `Acceptance`. */
export const ACCEPTANCE_STEP = 'remote-task:';

/** Cancels a remote task, unless it is over. */
export async function cancelRemote(client: Pick<RemoteAgent, 'cancel'>, taskId: string): Promise<void> {
  await client.cancel(taskId).catch((error: unknown) => {
    const reason = error instanceof A2aClientError && error.reason;
    if (reason !== 'TASK_NOT_CANCELABLE' && reason !== 'TASK_NOT_FOUND') throw error;
  });
}
