import { A2aClient } from 'nest-a2a/client/plain';
import type { AgentFlags } from '../flags.js';
import { clientOptionsOf } from './client-options.js';

export function connect(flags: AgentFlags): A2aClient {
  return new A2aClient(clientOptionsOf(flags));
}
