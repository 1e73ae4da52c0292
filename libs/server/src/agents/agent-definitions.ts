import type { AgentSettings } from '../options/agent.options.js';

/** The agents of one feature module, as the provider by which the registry finds them. */
export class AgentDefinitions {
  constructor(readonly agents: (AgentSettings & { id: string })[]) {}
}
