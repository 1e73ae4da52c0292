import { fetchCard } from 'nest-a2a/client/card';
import type { AgentCard } from 'nest-a2a/client/plain';
import { clientOptionsOf } from '../calls/client-options.js';
import type { AgentFlags } from '../flags.js';
import { print, printJson, printTable } from '../terminal/output.js';

export async function card(flags: AgentFlags & { extended?: boolean }): Promise<void> {
  const found = flags.extended
    ? await (await import('../calls/connect.js')).connect(flags).extendedCard()
    : await fetchCard(clientOptionsOf(flags));
  if (flags.json) printJson(found);
  else printCard(found);
}

function printCard({
  name,
  version,
  description,
  supportedInterfaces,
  capabilities,
  skills,
  ...card
}: AgentCard): void {
  const { streaming, pushNotifications } = capabilities;
  const offers = [streaming && 'streaming', pushNotifications && 'push notifications'].filter(Boolean);
  print(`${name} ${version}\n${description}\n\n`);
  printTable([
    ...supportedInterfaces.map((at) => ['Endpoint', `${at.url} (${at.protocolBinding} ${at.protocolVersion})`]),
    ['Credentials', Object.keys(card.securitySchemes ?? {}).join(', ') || 'none'],
    ['Offers', offers.join(', ') || 'blocking calls only'],
    ['Takes', card.defaultInputModes.join(', ')],
    ['Gives', card.defaultOutputModes.join(', ')],
  ]);
  print('\nSkills\n');
  printTable(skills.map((skill) => ['', skill.id, skill.description]));
}
