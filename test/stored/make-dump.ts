// Usage, after a build: node dist/test/stored/make-dump.js test/stored/<version>
// It needs Postgres's programs, pg_dump among them. A released version's dump is never made again.
import { TaskState, type Task } from 'nest-a2a';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { idOf, keysOf, notifying } from '../server/webhooks/receiver.js';
import type { TestApp } from '../support/app.js';
import { createDatabase, outputOf, PostgresCluster, RecordingWebhook, until } from '../support/index.js';
import { AWKWARD, EVERY_PART, startAgent, type Shown } from './agent.js';

const HEADER = '-- Made by make-dump.ts. Every key, token and credential in here is throwaway.\n';

async function makeTasks({ rpc }: TestApp, webhook: RecordingWebhook): Promise<Record<string, Task>> {
  const ada = rpc.as('throwaway-token-of-ada');
  const order = async (): Promise<Task> => {
    const { id } = await ada.send('socks', { skill: 'order' });
    return ada.send(AWKWARD, { taskId: id, messageId: 'colour' });
  };
  const credentials = {
    token: 'throwaway-token',
    authentication: { scheme: 'Basic', credentials: 'dGhyb3c6YXdheQ==' },
  };
  const original = { id: 'chosen by a 0.1 caller', message: { role: 'user', parts: [{ type: 'text', text: 'old' }] } };
  await ada.with({ 'a2a-version': '0.1' }).call('tasks/send', original);

  const halfDone = await ada.start('rows', { skill: 'import' });
  await until(async () => outputOf(await ada.get(halfDone.id)).endsWith(AWKWARD));
  const notified = await ada.send('hello', { skill: 'login', ...notifying(webhook, credentials) });
  await webhook.received(({ body }) => body.includes(TaskState.AuthRequired));
  webhook.respond = (_delivery, response) => response.writeHead(503, { 'retry-after': '600' }).end();
  const taken = webhook.deliveries.length;
  await ada.send('signed in', { taskId: notified.id });
  await until(() => webhook.deliveries.length > taken);

  const tasks = {
    everyPart: await ada.send(EVERY_PART, { messageId: 'every part', contextId: 'kept', metadata: { z: 1, a: 2 } }),
    threeTurns: await ada.send([{ data: { count: 2 } }], { taskId: (await order()).id }),
    asking: await order(),
    signingIn: await ada.send('hello', { skill: 'login' }),
    rejected: await ada.send('no', { skill: 'reject' }),
    failed: await ada.send('no', { skill: 'fail' }),
    canceled: await ada.cancel((await ada.start('stop', { skill: 'hold' })).id),
    running: await ada.start('go on', { skill: 'hold' }),
    queued: await ada.start('more rows', { skill: 'import' }),
    original,
    halfDone,
    notified,
  };
  const read = Object.entries(tasks).map(async ([name, { id }]) => [name, await ada.get(id)] as const);
  return Object.fromEntries(await Promise.all(read));
}

/** The process table is left empty, since its rows name the machine. Their tasks are then those of a dead process. */
function dumpOf(url: string): string {
  const options = ['--schema=a2a', '--exclude-table-data=a2a.process', '--column-inserts', '--no-owner', '--no-acl'];
  const lines = execFileSync('pg_dump', [...options, url], { encoding: 'utf8' }).split('\n');
  const statements = lines.filter((line) => !/^($|--|\\|SET |SELECT pg_catalog\.set_config)/.test(line));
  return `${HEADER}${statements.join('\n')}\n`;
}

const [target] = process.argv.slice(2);
if (!target) throw new Error('Name the files to write, without an extension, such as test/stored/0.1.0');

const postgres = await PostgresCluster.create();
const webhook = await RecordingWebhook.start();
let agent: TestApp | undefined;
try {
  const database = await createDatabase(postgres.url);
  agent = await startAgent(database, { hold: ({ signal }) => once(signal, 'abort') });
  const tasks = await makeTasks(agent, webhook);
  await until(async () => (await database.query('SELECT FROM a2a.webhook WHERE due_at IS NOT NULL')).length);
  const refused = webhook.deliveries.at(-1)!;
  const shown: Shown = {
    dumpedAt: new Date().toISOString(),
    webhookUrl: webhook.url,
    pending: { id: idOf(refused), body: refused.body },
    keys: await keysOf(agent.url),
    tasks,
  };
  writeFileSync(`${target}.sql`, dumpOf(database.url));
  writeFileSync(`${target}.json`, `${JSON.stringify(shown, null, 2)}\n`);
} finally {
  await agent?.close();
  await Promise.all([webhook.close(), postgres.remove()]);
}
