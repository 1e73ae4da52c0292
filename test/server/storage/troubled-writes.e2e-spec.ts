import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { TaskState } from 'nest-a2a';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { logs, skill, startApp, type TestApp } from '../../support/app.js';
import { moveClock } from '../../support/clock.js';
import {
  createDatabase,
  gate,
  hasPostgres,
  LOOPBACK,
  message,
  outputOf,
  RecordingWebhook,
  skipUnless,
  until,
  type Gate,
  type TestDatabase,
} from '../../support/index.js';

let release: Gate;
const runs: string[] = [];

const providers = [
  skill('echo', (text) => (runs.push(text), text), { default: true }),
  skill('job', (text) => sleep(20, text), { durable: true, timeLimitMs: 30_000 }),
  skill('held', (text) => release.opened.then(() => (runs.push(text), text))),
  skill('endless', (_text, task) => once(task.signal, 'abort')),
  skill('busy', async function* () {
    for (;;) yield sleep(1, '.');
  }),
  skill('ask', (ms, task) => {
    if (task.answer) return (runs.push('answered'), 'thanks');
    return task.inputRequired('Well?', undefined, { deadline: new Date(Date.now() + Number(ms)) });
  }),
];

skipUnless(hasPostgres, describe)('on Postgres', () => {
  let database: TestDatabase;
  let agent: TestApp;
  let webhook: RecordingWebhook;
  let other: pg.Client;

  const start = async () => {
    const options = { auth: { bearer: { ada: 'token' } }, push: { allowHosts: [LOOPBACK] } };
    agent = await startApp({ storage: database, providers, options });
    agent.rpc = agent.rpc.as('token');
  };
  const withWebhook = () => ({ taskPushNotificationConfig: { url: webhook.url } });
  const trigger = (on: string, body: string) =>
    database.query(`
      CREATE FUNCTION trouble() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; RETURN NEW; END $$;
      CREATE TRIGGER trouble BEFORE ${on} FOR EACH ROW EXECUTE FUNCTION trouble()`);

  async function restartWithStatementTimeout() {
    await agent.close();
    await database.query(`ALTER DATABASE ${new URL(database.url).pathname.slice(1)} SET statement_timeout = '1s'`);
    await start();
  }

  beforeEach(async () => {
    [release, runs.length, logs.length] = [gate(), 0, 0];
    [database, webhook] = await Promise.all([createDatabase(), RecordingWebhook.start()]);
    await start();
    other = new pg.Client(database.url);
    await other.connect();
  });
  afterEach(async () => {
    vi.useRealTimers();
    await other.end();
    await Promise.all([agent.close(), webhook.close()]);
    await database.remove();
  });

  describe('a locked task row', () => {
    it('makes no shared statement wait, and its own writes go on afterwards', async () => {
      const first = { skill: 'held', messageId: 'first', configuration: withWebhook() };
      const [held, endless] = [await agent.rpc.start('held', first), await agent.rpc.start('', { skill: 'endless' })];
      await webhook.received(() => true);
      await other.query(
        'BEGIN; UPDATE a2a.task SET metadata = NULL; SELECT FROM a2a.task FOR UPDATE; SELECT FROM a2a.webhook FOR UPDATE',
      );
      release.open();
      await until(() => runs.includes('held'));
      const blocked = [
        agent.rpc.reply('CancelTask', { id: endless.id }),
        agent.rpc.reply('SendMessage', message('held', first)),
      ];

      for (const skill of ['echo', 'job', 'echo']) {
        const task = await agent.rpc.send('free', { skill, configuration: withWebhook() });
        await webhook.received(({ body }) => body.includes(task.id) && body.includes('COMPLETED'));
        await agent.rpc.cancel((await agent.rpc.start('', { skill: 'endless' })).id);
        expect(
          await database.query(
            "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query NOT LIKE '%lock_timeout%'",
          ),
        ).toEqual([]);
      }

      await other.query('COMMIT');
      await Promise.all(blocked);
      expect(outputOf(await agent.rpc.untilState(held.id, TaskState.Completed))).toBe('held');
      expect(logs.filter((line) => line.includes('unavailable'))).toEqual([]);
    });

    it("holds up no other answer when it is the task's webhook that is locked", async () => {
      const ask = () => agent.rpc.send('3600000', { skill: 'ask', configuration: withWebhook() });
      const locked = await ask();
      await other.query('BEGIN; SELECT FROM a2a.webhook FOR UPDATE');
      const free = await ask();
      const [blocked, answered] = [locked, free].map(({ id }) =>
        agent.rpc.send('yes', { taskId: id, configuration: withWebhook() }),
      );
      expect([outputOf(await answered), runs]).toEqual(['thanks', ['answered']]);
      await other.query('COMMIT');
      expect(outputOf(await blocked)).toBe('thanks');
    });

    it("lets a cancel in between a busy run's slow commits", async () => {
      await trigger('INSERT ON a2a.event', 'PERFORM pg_sleep(0.2)');
      const { id } = await agent.rpc.start('', { skill: 'busy' });
      await until(async () => outputOf(await agent.rpc.get(id)));
      expect((await agent.rpc.cancel(id)).status.state).toBe(TaskState.Canceled);
    });

    it('does not keep the deadlines of other tasks from passing', async () => {
      await agent.rpc.send('3600000', { skill: 'ask' });
      await database.query("UPDATE a2a.task SET due_at = now() + interval '300 milliseconds'");
      await other.query('BEGIN; SELECT FROM a2a.task FOR UPDATE');
      const { id } = await agent.rpc.send('500', { skill: 'ask' });
      expect((await agent.rpc.untilState(id, TaskState.Failed)).status.message?.parts[0].text).toBe(
        'No answer came in time',
      );
    });
  });

  describe("the role's statement_timeout", () => {
    it('fails the task whose write never fits, and no other', async () => {
      await trigger('UPDATE ON a2a.task', "IF NEW.artifacts LIKE '%slow%' THEN PERFORM pg_sleep(60); END IF");
      await restartWithStatementTimeout();
      const started = await Promise.all(
        ['quick', 'slow', 'quick'].map((text) => agent.rpc.start(text, { skill: 'held' })),
      );
      release.open();
      const { status } = await agent.rpc.untilState(started[1].id, TaskState.Failed);
      expect(status.message?.parts[0].text).toBe('The output of the task could not be stored');
      expect(logs.join()).toContain('does not fit in the time that a statement may take');
      for (const { id } of [started[0], started[2]]) await agent.rpc.untilState(id, TaskState.Completed);
    });

    it('fails no task while every write runs into it', async () => {
      await restartWithStatementTimeout();
      const { id } = await agent.rpc.start('kept', { skill: 'held' });
      await other.query('BEGIN; LOCK a2a.event');
      release.open();
      const seen = new Set<string>();
      const waiting = `SELECT query_start::text AS at FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%judged%'`;
      await until(async () => {
        for (const { at } of await database.query<{ at: string }>(waiting)) seen.add(at);
        return seen.size > 6;
      });
      await other.query('COMMIT');
      expect(outputOf(await agent.rpc.untilState(id, TaskState.Completed))).toBe('kept');
    });
  });

  describe('a webhook that comes with a message', () => {
    const refuseWebhooks = () => trigger('INSERT ON a2a.webhook', "RAISE 'refused'");

    it('is stored with its task, or neither is', async () => {
      await refuseWebhooks();
      const [refused, plain] = await Promise.all([
        agent.rpc.refusal('SendMessage', message('with', { configuration: withWebhook() })),
        agent.rpc.send('without'),
      ]);
      expect([refused.code, runs]).toEqual([-32603, ['without']]);
      expect(await database.query('SELECT key FROM a2a.task')).toEqual([{ key: plain.id }]);
    });

    it('is stored with its answer, or neither is', async () => {
      const { id: taskId } = await agent.rpc.send('3600000', { skill: 'ask' });
      await refuseWebhooks();
      await agent.rpc.refusal('SendMessage', message('yes', { taskId, configuration: withWebhook() }));
      expect([(await agent.rpc.get(taskId)).status.state, runs]).toEqual([TaskState.InputRequired, []]);
    });
  });

  describe.each([60_000, -60_000])("with the process's clock %i ms off the database's", (offsetMs) => {
    beforeEach(() => moveClock(offsetMs));

    it('a task has all of its time limit', async () => {
      expect((await agent.rpc.send('in time', { skill: 'job' })).status.state).toBe(TaskState.Completed);
    });

    it('a question waits for as long as its skill meant', async () => {
      const [patient, hasty] = await Promise.all(['30000', '1'].map((ms) => agent.rpc.send(ms, { skill: 'ask' })));
      await agent.rpc.untilState(hasty.id, TaskState.Failed);
      expect(outputOf(await agent.rpc.send('yes', { taskId: patient.id }))).toBe('thanks');
    });
  });
});
