import { TaskFold } from '@a2a/protocol';
import { describe, expect, it, vi } from 'vitest';
import { TaskState, type StreamResponse, type Task } from 'nest-a2a';
import { TurnReader } from '../../../libs/server/src/storage/tasks/turn.reader.js';
import { logs, skill, type TestApp } from '../../support/app.js';
import { withReplicas, type Replicas } from '../../support/fleet/backends.js';
import {
  eventsOf,
  gate,
  hasPostgres,
  message,
  outputOf,
  RecordingWebhook,
  skipUnless,
  until,
  type EventStream,
  type TestDatabase,
} from '../../support/index.js';
import { eventsAt, idOf, notifying, toldOf } from '../webhooks/receiver.js';

const TABLES = ['task', 'turn', 'event', 'step', 'incident', 'webhook'];

const folded = (events: StreamResponse[]): Task =>
  events.reduce((fold, event) => fold.applyEvent(event), new TaskFold(events[0].task!)).task;

/** Copies the tables as a standby that then falls behind would have them, and gives the way to fail over to it. */
async function standbyOf(database: TestDatabase) {
  const each = (statement: (table: string) => string) => TABLES.map(statement).join('');
  await database.query(`
    BEGIN ISOLATION LEVEL REPEATABLE READ;
    ${each((table) => `CREATE TABLE standby_${table} AS TABLE a2a.${table};`)}
    COMMIT`);
  /** `meanwhile` is what the new primary takes before any process notices. */
  return (meanwhile = '') =>
    database.query(`
      DELETE FROM a2a.task;
      ${each((table) => `INSERT INTO a2a.${table} TABLE standby_${table};`)}
      ${meanwhile};
      DELETE FROM a2a.era`);
}

/** A skill that writes what it is told to. Each run that begins is given what was not written yet. */
function dictation(durable: boolean) {
  const words: (string | undefined)[] = [];
  const provider = skill(
    'write',
    async function* (text, task) {
      if (text === 'ask' && !task.answer) return task.inputRequired('What?');
      for (;;) {
        await until(() => words.length > 0 || task.signal.aborted);
        const word = task.signal.aborted ? undefined : words.shift();
        if (word === undefined) return;
        yield word;
      }
    },
    { durable },
  );
  return {
    setup: { providers: [provider], options: { push: { allowHosts: ['127.0.0.1'], timeoutMs: 1500 } } },
    say: (...more: (string | undefined)[]) => words.push(...more),
    async write(this: void, { rpc }: TestApp, id: string, word: string) {
      words.push(word);
      await until(async () => outputOf(await rpc.get(id)).endsWith(word));
    },
  };
}

const idIn = async (stream: EventStream) => (await stream.next())!.data.result.task!.id;
const errorOf = async (stream: EventStream) => (await stream.all()).at(-1)!.error?.message;
const onlyTask = (database: TestDatabase) =>
  until(async () => (await database.query<{ key: string }>('SELECT key FROM a2a.task'))[0].key);

function scenario(name: string, test: (replicas: Replicas) => Promise<void>): void {
  it(name, () => withReplicas('postgres', test));
}

skipUnless(hasPostgres, describe)('after a failover that lost the last commits', () => {
  scenario('streams that saw them fail, and a blocking send and a webhook end at the stored task', async (replicas) => {
    const { setup, say, write } = dictation(true);
    const webhook = await RecordingWebhook.start();
    try {
      const agent = await replicas.start(setup);
      const other = await replicas.start({ ...setup, options: { ...setup.options, role: 'api' } });
      const blocking = agent.rpc.send('go', notifying(webhook));
      const id = await onlyTask(replicas.database);
      await write(agent, id, 'a ');
      await until(() => outputOf(folded(eventsAt(webhook))) === 'a ');
      const failOver = await standbyOf(replicas.database);
      const streams = await Promise.all([agent, other].map(({ rpc }) => rpc.subscribe(id)));
      await write(agent, id, 'lost ');
      for (const stream of streams) await stream.find(({ result }) => result.artifactUpdate);
      await webhook.received(({ body }) => body.includes('lost'));
      await failOver();

      for (const stream of streams) expect(await errorOf(stream)).toContain('has lost');
      say('refused ');
      await until(async () => (await replicas.database.query('SELECT FROM a2a.incident')).length > 0);
      await write(agent, id, 'b ');
      say(undefined);
      const stored = await agent.rpc.untilState(id, TaskState.Completed);
      expect(outputOf(stored)).toBe('b ');
      expect(await blocking).toEqual(stored);
      expect(await toldOf(webhook, TaskState.Completed)).toEqual(stored);
      const bodies = new Map(webhook.deliveries.map((delivery) => [idOf(delivery), delivery.body]));
      expect(webhook.deliveries.filter((delivery) => bodies.get(idOf(delivery)) !== delivery.body)).toEqual([]);

      const resumed = await eventsOf(other.rpc.subscribe(id, streams[1].frames.findLast((frame) => frame.id)!.id));
      expect(folded(resumed)).toEqual(stored);
    } finally {
      await webhook.close();
    }
  });

  scenario('a stream fails even if other events have taken the numbers of those that it saw', async (replicas) => {
    const { setup, write } = dictation(false);
    const agent = await replicas.start(setup);
    const stream = await agent.rpc.stream('go');
    const id = await idIn(stream);
    const failOver = await standbyOf(replicas.database);
    await write(agent, id, 'lost ');
    await stream.find(({ result }) => result.artifactUpdate);
    await failOver(`
      UPDATE a2a.task SET seq = 3;
      INSERT INTO a2a.event (task_key, first_seq, last_seq, changes)
      SELECT key, n, n, '[{"artifact":{"artifactId":"other","parts":[{"text":"other"}]},"append":true}]'
      FROM a2a.task, generate_series(2, 3) n`);
    expect(await errorOf(stream)).toContain('has lost');
  });

  scenario(
    'a subscriber who missed nothing goes on, although the mark of its subscription is lost',
    async (replicas) => {
      const { setup, say, write } = dictation(false);
      const [agent, other] = await Promise.all([replicas.start(setup), replicas.start(setup)]);
      const { id } = await agent.rpc.start('go');
      await write(agent, id, 'a ');
      const failOver = await standbyOf(replicas.database);
      const stream = await other.rpc.subscribe(id);
      await failOver();
      await write(agent, id, 'b ');
      await stream.find(({ result }) => result.artifactUpdate);
      say(undefined);
      const events = await eventsOf(stream);
      expect([outputOf(folded(events)), events.filter(({ task }) => task).length]).toEqual(['a b ', 1]);
    },
  );

  scenario('those who wait for a task or an answer that is lost get an error', async (replicas) => {
    const agent = await replicas.start(dictation(false).setup);
    const asked = [await agent.rpc.send('ask'), await agent.rpc.send('ask')];
    const failOver = await standbyOf(replicas.database);
    const replies = [message('go'), message('this', { taskId: asked[0].id })].map((request) =>
      agent.rpc.refusal('SendMessage', request),
    );
    const streams = [await agent.rpc.stream('go'), await agent.rpc.stream('that', { taskId: asked[1].id })];
    await until(async () => (await replicas.database.query('SELECT FROM a2a.task WHERE process_id > 0')).length === 4);
    await failOver();
    expect(await Promise.all(replies)).toMatchObject([{ code: -32001 }, { message: expect.stringContaining('again') }]);
    expect(await Promise.all(streams.map(errorOf))).toEqual([
      expect.stringContaining('not found'),
      expect.stringContaining('has lost'),
    ]);
  });

  scenario('a run whose answer is lost before it has read its input stops, and blames no skill', async (replicas) => {
    const { setup, say } = dictation(false);
    const agent = await replicas.start(setup);
    const { id } = await agent.rpc.send('ask');
    const failOver = await standbyOf(replicas.database);
    const [turns, hasRead] = [agent.app.get(TurnReader), gate()];
    vi.spyOn(turns, 'first').mockImplementationOnce(async (task, hold) => {
      await failOver();
      return turns.first(task, hold).finally(hasRead.open);
    });
    const answer = message('this', { taskId: id, configuration: { returnImmediately: true } });
    await agent.rpc.reply('SendMessage', answer);
    await hasRead.opened;

    say('again', undefined);
    await agent.rpc.call('SendMessage', answer);
    expect(outputOf(await agent.rpc.untilState(id, TaskState.Completed))).toBe('again');
    expect(logs.filter((line) => line.includes(`threw: task=${id}`))).toEqual([]);
  });

  scenario('a webhook is told that a plain task whose ending was lost has failed, or waits again', async (replicas) => {
    const { setup, say } = dictation(false);
    const webhooks = [await RecordingWebhook.start(), await RecordingWebhook.start()];
    try {
      const agent = await replicas.start(setup);
      const asking = await agent.rpc.send('ask', notifying(webhooks[0]));
      const running = await agent.rpc.start('go', notifying(webhooks[1]));
      const atRest = 'SELECT FROM a2a.webhook w JOIN a2a.task t ON t.key = task_key WHERE delivered_seq = t.seq';
      await until(async () => (await replicas.database.query(atRest)).length === 2);
      const failOver = await standbyOf(replicas.database);
      say(undefined);
      await agent.rpc.cancel(asking.id);
      await Promise.all([toldOf(webhooks[0], TaskState.Canceled), toldOf(webhooks[1], TaskState.Completed)]);
      await failOver();
      expect(await toldOf(webhooks[0], TaskState.InputRequired)).toEqual(asking);
      expect(await toldOf(webhooks[1], TaskState.Failed)).toEqual(await agent.rpc.get(running.id));
    } finally {
      await Promise.all(webhooks.map((webhook) => webhook.close()));
    }
  });

  scenario("a run cannot write under an epoch that has become another process's", async (replicas) => {
    const [resume, stopped] = [gate(), gate()];
    const late = skill('late', async function* (_text, task) {
      task.signal.addEventListener('abort', () => stopped.open());
      await resume.opened;
      yield 'stale';
      await stopped.opened;
    });
    const agent = await replicas.start({ providers: [late] });
    const { id } = await agent.rpc.start('go');
    await replicas.database.query(`
      INSERT INTO a2a.process (id, name, role, started_at, seen_at) VALUES (-1, 'other', 'worker', now(), now());
      UPDATE a2a.task SET process_id = -1`);
    resume.open();
    await stopped.opened;
    expect(outputOf(await agent.rpc.get(id))).toBe('');
  });
});
