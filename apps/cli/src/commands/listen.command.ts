import { NotificationReceiver, stateName, type Part, type TaskNotification } from 'nest-a2a/listener';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { httpUrlOf } from '../calls/client-options.js';
import { UsageError } from '../exit-code.js';
import { note, printJson, printTable } from '../terminal/output.js';

interface ListenFlags {
  url: string;
  jwksUrl?: string;
  webhookToken?: string;
  unsigned?: boolean;
  host: string;
  port: number;
  publicUrl?: string;
  json?: boolean;
}

export async function listen(flags: ListenFlags): Promise<void> {
  const { jwksUrl, webhookToken, unsigned, host, publicUrl, json } = flags;
  if (unsigned && !webhookToken) throw new UsageError('--unsigned needs --webhook-token');
  const agent = {
    url: httpUrlOf('--url', flags.url),
    jwksUrl: jwksUrl && httpUrlOf('--jwks-url', jwksUrl),
    token: webhookToken || (false as const),
    unsigned,
  };
  const server = createServer();
  await once(server.listen(flags.port, host), 'listening');
  const { port } = server.address() as AddressInfo;
  const url = httpUrlOf('--public-url', publicUrl ?? `${isIPv6(host) ? `[${host}]` : host}:${port}`);
  const receiver = new NotificationReceiver({ url, agents: { agent } }, (error) => note(`Refused: ${error.message}`));
  receiver.on({ name: 'print', handle: json ? ({ event }) => printJson(event, { oneLine: true }) : printNotification });
  server.on('request', receiver.handle);
  note(`Listening at ${receiver.settings.url} for notifications from ${agent.url}`);
}

function printNotification({ taskId, status, message, artifacts }: TaskNotification): void {
  const rows = artifacts.map(({ artifact }) => [taskId, 'artifact', summaryOf(artifact.parts)]).filter((row) => row[2]);
  if (status ?? message) rows.push([taskId, status ? stateName(status.state) : 'message', summaryOf(message?.parts)]);
  printTable(rows);
}

function summaryOf(parts: Part[] = []): string {
  const summaries = parts.map(({ text, data, filename, url }) => {
    return text ?? JSON.stringify(data) ?? `[${['file', filename, url].filter(Boolean).join(' ')}]`;
  });
  return summaries.join(' ').trim();
}
