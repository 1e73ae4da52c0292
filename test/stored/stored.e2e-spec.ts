import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState, type Task } from 'nest-a2a';
import { readdirSync, readFileSync } from 'node:fs';
import { idOf, keysOf, verified } from '../server/webhooks/receiver.js';
import type { TestApp } from '../support/app.js';
import {
  createDatabase,
  hasPostgres,
  message,
  outputOf,
  RecordingWebhook,
  skipUnless,
  type RpcCaller,
  type TestDatabase,
} from '../support/index.js';
import { AWKWARD, EVERY_PART, startAgent, type Shown } from './agent.js';

const read = (name: string) => readFileSync(new URL(name, import.meta.url), 'utf8');
const versions = readdirSync(new URL('.', import.meta.url)).flatMap((name) => /^(.+)\.sql$/.exec(name)?.[1] ?? []);

/** Makes it as if the dump were an hour old, whatever the date. The times that callers see stay as they are. */
function movingClocksFrom(dumpedAt: string) {
  const moved = (column: string) => `${column} = ${column} + (now() - '${dumpedAt}'::timestamptz - interval '1 hour')`;
  return `
    UPDATE a2a.task SET ${moved('started_at')}, ${moved('due_at')};
    UPDATE a2a.webhook SET ${moved('due_at')}, ${moved('failing_since')};
    UPDATE a2a.signing_key SET ${moved('active_at')}, ${moved('expires_at')};
    UPDATE a2a.event SET ${moved('at')}`;
}

skipUnless(hasPostgres, describe).each(versions)('a database of version %s', (version) => {
  const { tasks, ...shown } = JSON.parse(read(`${version}.json`)) as Shown;
  const steps: [taskId: string, name: string][] = [];
  let database: TestDatabase;
  let webhook: RecordingWebhook;
  let api: TestApp;
  let worker: Promise<TestApp> | undefined;
  let ada: RpcCaller;

  const startWorker = () =>
    (worker ??= startAgent(database, { role: 'worker', onStep: ({ id }, name) => steps.push([id, name]) }));

  beforeAll(async () => {
    [database, webhook] = await Promise.all([createDatabase(), RecordingWebhook.start()]);
    await database.query(read(`${version}.sql`).replaceAll(shown.webhookUrl, webhook.url));
    await database.query(movingClocksFrom(shown.dumpedAt));
    // With no worker yet, the durable tasks stay as they were.
    api = await startAgent(database, { role: 'api' });
    ada = api.rpc.as('throwaway-token-of-ada');
  });
  afterAll(async () => {
    await Promise.all([api?.close(), worker?.then(({ close }) => close())]);
    await Promise.all([webhook.close(), database.remove()]);
  });

  it('gives every task back as it was, to its owner alone', async () => {
    const { running, ...resting } = tasks;
    expect(new Set(Object.values(tasks).map(({ status }) => status.state)).size).toBe(8);
    for (const task of Object.values(resting)) expect(await ada.get(task.id)).toEqual(task);
    expect(tasks.everyPart.artifacts![0].parts.slice(0, EVERY_PART.length)).toEqual(EVERY_PART);

    const listed = await ada.call<{ tasks: Task[] }>('ListTasks', {});
    expect(listed.tasks.map(({ id }) => id).sort()).toEqual(
      [running, ...Object.values(resting)].map(({ id }) => id).sort(),
    );
    const bob = api.rpc.as('throwaway-token-of-bob');
    for (const { id } of listed.tasks) expect((await bob.refusal('GetTask', { id })).code).toBe(-32001);
  });

  it('fails the plain task that was running', async () => {
    const { status, history } = await ada.untilState(tasks.running.id, TaskState.Failed);
    expect(status.message!.parts[0].text).toContain('interrupted');
    expect(history![0]).toEqual(tasks.running.history![0]);
  });

  it('answers in 0.1 for a task that was made in it', async () => {
    const task = await ada.with({ 'a2a-version': undefined }).call<any>('tasks/get', { id: 'chosen by a 0.1 caller' });
    expect(task.artifacts[0].parts[0]).toEqual({ type: 'text', text: 'old' });
  });

  it('recognises a repeated message and a repeated answer', async () => {
    const fields = { messageId: 'every part', contextId: 'kept', metadata: { z: 1, a: 2 } };
    expect(await ada.send(EVERY_PART, fields)).toEqual(tasks.everyPart);
    expect(await ada.send(AWKWARD, { taskId: tasks.asking.id, messageId: 'colour' })).toEqual(tasks.asking);
  });

  it("holds an answer to its question's schema, and goes on with the kept state", async () => {
    const taskId = tasks.asking.id;
    expect((await ada.refusal('SendMessage', message([{ data: { count: 'x' } }], { taskId }))).code).toBe(-32602);
    const { artifacts } = await ada.send([{ data: { count: 3 } }], { taskId });
    expect(artifacts![0].parts[0].data).toEqual({ item: 'socks', answers: [AWKWARD, { count: 3 }], since: 0 });
    expect(outputOf(await ada.send('signed in', { taskId: tasks.signingIn.id }))).toBe('Welcome');
  });

  it('resumes durable tasks, and repeats no step', async () => {
    await startWorker();
    const stepsOf = async ({ id }: Task) => {
      const output = outputOf(await ada.untilState(id, TaskState.Completed));
      expect(output).toBe(`1970-01-02T00:00:00.000Z 00ff27 ${AWKWARD}done`);
      return steps.filter(([taskId]) => taskId === id).map(([, name]) => name);
    };
    expect(await stepsOf(tasks.halfDone)).toEqual(['finish']);
    expect(await stepsOf(tasks.queued)).toEqual(['load', AWKWARD, 'finish']);
  });

  it('repeats the pending notification with its id, body, credentials and key, and sends the rest', async () => {
    await startWorker();
    await webhook.received(({ body }) => body.includes(TaskState.Completed));
    const [first] = webhook.deliveries;
    expect({ id: idOf(first), body: first.body }).toEqual(shown.pending);
    expect(first.headers).toMatchObject({
      authorization: 'Basic dGhyb3c6YXdheQ==',
      'a2a-notification-token': 'throwaway-token',
    });
    expect(await keysOf(api.url)).toEqual(shown.keys);
    expect((await verified(first, api.url)).payload.task_id).toBe(tasks.notified.id);
  });
});
