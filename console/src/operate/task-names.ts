import { setup } from '../shell/setup.js';

const IDENTIFIED = 'caller:';

export function callerOf(owner: string): string {
  return owner.startsWith(IDENTIFIED) ? owner.slice(IDENTIFIED.length) : `(${owner})`;
}

/** The reverse of `callerOf`. */
export function ownerOf(caller: string): string {
  return /^\((anonymous|host)\)$/.exec(caller)?.[1] ?? IDENTIFIED + caller;
}

/** Without the agent's name where there is only one agent. */
export function skillOf({ agent, skill }: { agent: string; skill: string }): string {
  return setup.agents.length === 1 && agent === setup.agents[0] ? skill : `${agent} / ${skill}`;
}
