import type { PushConfig } from 'nest-a2a/client/plain';
import { httpUrlOf } from '../calls/client-options.js';
import { connect } from '../calls/connect.js';
import type { AgentFlags } from '../flags.js';
import { printJson, printTable } from '../terminal/output.js';

export async function set(
  taskId: string,
  webhook: string,
  flags: AgentFlags & { id?: string; webhookToken?: string },
): Promise<void> {
  const config = { id: flags.id, url: httpUrlOf('The webhook', webhook), token: flags.webhookToken };
  show(await connect(flags).createPushConfig(taskId, config), flags);
}

export async function get(taskId: string, id: string, flags: AgentFlags): Promise<void> {
  show(await connect(flags).getPushConfig(taskId, id), flags);
}

export async function list(taskId: string, flags: AgentFlags): Promise<void> {
  show(await connect(flags).listPushConfigs(taskId), flags);
}

export async function remove(taskId: string, id: string, flags: AgentFlags): Promise<void> {
  await connect(flags).deletePushConfig(taskId, id);
}

function show(configs: PushConfig | PushConfig[], { json }: AgentFlags): void {
  if (json) printJson(configs);
  else printTable([configs].flat().map(({ id = '', url }) => [id, url]));
}
