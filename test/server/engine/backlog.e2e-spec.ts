import { TaskState, textOf } from '@a2a/protocol';
import { describe, expect, it } from 'vitest';
import type { TaskContext } from 'nest-a2a';
import { once } from 'node:events';
import { JobReplacer } from '../../../libs/server/src/engine/recovery/job.replacer.js';
import { TaskSweeper } from '../../../libs/server/src/engine/recovery/task.sweeper.js';
import { Queues } from '../../../libs/server/src/storage/queues/queues.js';
import { skill, type TestApp } from '../../support/app.js';
import { gate, hasPostgres, outputOf, skipUnless, until } from '../../support/index.js';
import { BACKENDS, withReplicas } from '../../support/fleet/backends.js';
import { NEVER_MS } from '../../support/fleet/times.js';

const durable = true;
const api = { role: 'api' } as const;
const AN_HOUR_PASSES = "UPDATE a2a.task SET queued_at = queued_at - interval '1 hour'";

const queueOf = ({ app }: TestApp) => app.get(Queues).queue('a2a.default.work');

async function sweep({ app }: TestApp, rounds = 1) {
  for (const { routine } of [app.get(TaskSweeper), app.get(JobReplacer)]) {
    await routine.stop();
    for (let round = 0; round < rounds; round++) await (routine.start(), routine.stop());
    routine.start();
  }
}

skipUnless(hasPostgres, describe)('a backlog', () => {
  it.concurrent.each(BACKENDS)('is not written to while it waits, and gets back the jobs it loses (%s)', (backend) =>
    withReplicas(backend, async ({ start, database }) => {
      const providers = [skill('work', (text) => text, { durable })];
      const agent = await start({ providers, options: api });
      const queue = queueOf(agent);
      const tasks = await Promise.all(Array.from({ length: 10 }, (_, n) => agent.rpc.start(`${n}`)));
      await until(async () => (await Promise.all(tasks.map(({ id }) => queue.getJob(`${id}_1`)))).every(Boolean));
      const jobs = await queue.getWaitingCount();
      await database.query(AN_HOUR_PASSES);
      const versions = () => database.query('SELECT xmin::text, xmax::text FROM a2a.task ORDER BY key');
      const before = await versions();
      await sweep(agent, 15);
      expect(await queue.getWaitingCount()).toBe(jobs);

      await queue.drain();
      await sweep(agent);
      expect(await queue.getWaitingCount()).toBe(10);

      await Promise.all((await queue.getWaiting(0, 2)).map((job) => job.remove()));
      await until(async () => (await sweep(agent, 15), (await queue.getWaitingCount()) === 10));
      expect(await versions()).toEqual(before);

      await start({ providers });
      for (const [n, { id }] of tasks.entries()) {
        expect(outputOf(await agent.rpc.untilState(id, TaskState.Completed))).toBe(`${n}`);
      }
    }),
  );

  it.concurrent('keeps a retry out of line until its job comes, or is overdue', () =>
    withReplicas('postgres', async ({ start, database }) => {
      const flaky = (_text: string, task: TaskContext) => task.attempt > 1 || Promise.reject(new Error('Once'));
      const agent = await start({ providers: [skill('work', flaky, { durable, attempts: 2, backoffMs: NEVER_MS })] });
      const queue = queueOf(agent);
      const [promoted, lost] = [await agent.rpc.start(''), await agent.rpc.start('')];
      await until(async () => (await queue.getDelayedCount()) === 2);
      const jobOf = async ({ id }: { id: string }) => (await queue.getDelayed()).find(({ data }) => data.key === id)!;

      await (await jobOf(lost)).remove();
      await (await jobOf(promoted)).promote();
      await agent.rpc.untilState(promoted.id, TaskState.Completed);
      expect((await agent.rpc.get(lost.id)).status.state).toBe(TaskState.Working);
      await database.query("UPDATE a2a.task SET due_at = now() - interval '1 minute' WHERE key = $1", [lost.id]);
      await sweep(agent);
      await agent.rpc.untilState(lost.id, TaskState.Completed);
    }),
  );

  it.concurrent('takes the tasks that a process of version 0.1.0 queues during an upgrade', () =>
    withReplicas('postgres', async ({ start, database }) => {
      const providers = [skill('work', () => 'done', { durable })];
      const agent = await start({ providers, options: api });
      const queue = queueOf(agent);
      const { id } = await agent.rpc.start('');
      await until(() => queue.getWaitingCount());
      // Its sweep keeps this time in the future.
      await database.query("UPDATE a2a.task SET queued_at = NULL, due_at = now() + interval '1 hour'");
      await queue.drain();
      await queue.add('job', { key: id, epoch: 1, takeovers: 0 });
      await start({ providers });
      expect(outputOf(await agent.rpc.untilState(id, TaskState.Completed))).toBe('done');
    }),
  );
});

skipUnless(hasPostgres, describe)("a task's time limit", () => {
  const timeLimitMs = 600_000;

  /** Leaves a task as a process would that ran it for a while, and died a day ago. */
  const diedAfter = (ms: number) => `
    INSERT INTO a2a.process (id, name, role, started_at, seen_at, locked_at)
    VALUES (1, 'dead', 'worker', now(), now() - interval '1 day', now());
    UPDATE a2a.task SET process_id = 1, started_at = now() - interval '1 day ${ms} milliseconds'`;

  it.concurrent.each([
    [timeLimitMs / 2, TaskState.Completed],
    [timeLimitMs, TaskState.Failed],
  ])('counts the %d ms that a dead process ran it, and not the time since', (ms, state) =>
    withReplicas('postgres', async ({ start, database }) => {
      const work = (_text: string, task: TaskContext) =>
        task.step('work', () => new Promise((end) => setTimeout(end, 50)));
      const providers = [skill('work', work, { durable, timeLimitMs })];
      const { rpc } = await start({ providers, options: api });
      const { id } = await rpc.start('');
      await database.query(diedAfter(ms));
      await start({ providers });
      const { status } = await rpc.untilState(id, state);
      if (state === TaskState.Failed) expect(textOf(status.message!)).toContain('time limit');
      await until(async () => (await database.query('SELECT FROM a2a.departure')).length === 0);
    }),
  );

  it.concurrent('does not count the wait after a handover', () =>
    withReplicas('postgres', async ({ start, database }) => {
      const begun = gate();
      const hang = (_text: string, task: TaskContext) => (begun.open(), once(task.signal, 'abort'));
      const first = await start({ providers: [skill('work', hang, { durable, timeLimitMs })] });
      const { id } = await first.rpc.start('');
      await begun.opened;
      await first.close();
      await database.query("UPDATE a2a.task SET started_at = started_at - interval '1 hour'");
      await database.query(AN_HOUR_PASSES);
      const pause = () => new Promise((end) => setTimeout(end, 50, 'done'));
      const { rpc } = await start({ providers: [skill('work', pause, { durable, timeLimitMs })] });
      expect(outputOf(await rpc.untilState(id, TaskState.Completed))).toBe('done');
    }),
  );
});

skipUnless(hasPostgres, describe)('tasks that have lost several workers', () => {
  it.concurrent('run side by side, except on their last chance, and hold up no other', () =>
    withReplicas('postgres', async ({ start, database }) => {
      const release = gate();
      const begun: string[] = [];
      const work = (text: string) => (begun.push(text), text === 'fresh' ? text : release.opened);
      const providers = [skill('work', work, { durable })];
      const { rpc } = await start({ providers, options: api });
      await Promise.all(Array.from({ length: 20 }, () => rpc.start('suspect')));
      const last = await rpc.start('last');
      await database.query('UPDATE a2a.task SET takeovers = CASE WHEN key = $1 THEN 5 ELSE 3 END', [last.id]);
      await start({ providers });
      await until(() => begun.length === 20);
      expect(outputOf(await rpc.send('fresh'))).toBe('fresh');
      expect(begun).not.toContain('last');
      release.open();
      await rpc.untilState(last.id, TaskState.Completed);
    }),
  );
});
