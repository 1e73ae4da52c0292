import type { StepCleanup } from '@a2a/server';
import type { FactoryProvider } from '@nestjs/common';
import type { Acceptance } from '../delegation/delegation.types.js';
import { ACCEPTANCE_STEP, cancelAccepted } from '../delegation/remote-cleanup.js';
import { RemoteAgents } from './remote-agents.js';

/** Lets an `A2aModule` in the same application cancel the remote tasks of a task that ends while it has no run. */
export const stepCleanupProvider: FactoryProvider<StepCleanup> = {
  provide: Symbol.for('nest-a2a.step-cleanup'),
  inject: [RemoteAgents],
  useFactory: (agents: RemoteAgents) => ({
    prefix: ACCEPTANCE_STEP,
    async cleanUp(result, wasWaiting) {
      const accepted = result as Acceptance;
      if (accepted.taskId === undefined) return;
      const agent = agents.all.find(({ name }) => name === accepted.agent);
      if (agent) await cancelAccepted(agent, accepted, wasWaiting);
    },
  }),
};
