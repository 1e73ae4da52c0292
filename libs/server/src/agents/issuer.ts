import { AGENT_URN } from '@a2a/protocol';
import { DEFAULT_AGENT_ID } from '../options/agent.options.js';
import type { Settings } from '../options/module.options.js';

/** Never from a request's Host: its caller could then have this agent sign as another that shares its keys. */
export function issuerOf(agentId: string, { agent, publicUrl }: Pick<Settings, 'agent' | 'publicUrl'>): string {
  if (!publicUrl) return AGENT_URN + agentId;
  const mount = publicUrl.replace(/\/+$/, '');
  return agentId === (agent.id ?? DEFAULT_AGENT_ID) ? mount : `${mount}/${agentId}`;
}
