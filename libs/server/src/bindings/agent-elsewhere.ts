import { A2aError } from '@a2a/protocol';

/** A `tenant` is served only at its agent's own URL, so that the rules of an app or a proxy for that URL hold. */
export class AgentElsewhere extends A2aError {
  constructor(readonly agentId: string) {
    const { reason, message, details } = A2aError.invalidField(
      'tenant',
      `names an agent with an endpoint of its own. Add /${agentId} to the endpoint's URL`,
    );
    super(reason, message, details);
  }
}
