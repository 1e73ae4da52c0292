import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { Logger } from '@nestjs/common';
import { A2aService, TaskState } from 'nest-a2a';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Registry } from 'prom-client';
import { Database } from '../../../libs/server/src/storage/database/database.js';
import { answering, notifying, Receivers } from '../webhooks/receiver.js';
import { logs, skill, startApp, type TestApp } from '../../support/app.js';
import { gate, message, until, type RpcCaller } from '../../support/index.js';
import { AuditService } from './audit.service.js';

const receivers = new Receivers();
const released = gate();
let agent: TestApp;
let alice: RpcCaller;

const scrape = async () => (await fetch(`${agent.url}/metrics`)).text();
const shows = (...lines: string[]) =>
  until(async () => expect((await scrape()).split('\n')).toEqual(expect.arrayContaining(lines)) ?? true);

beforeAll(async () => {
  agent = await startApp({
    options: {
      metrics: true,
      logTasks: true,
      auth: { bearer: { alice: 'token-of-alice' } },
      push: { allowHosts: ['127.0.0.1'] },
    },
    configure: (app) => app.setGlobalPrefix('api', { exclude: ['a2a'] }),
    providers: [
      AuditService,
      skill('echo', (text) => text),
      skill('notify', (text) => text),
      skill('ask', (_text, task) => (task.answer ? 'thanks' : task.inputRequired('And then?'))),
      skill('held', () => released.opened, { durable: true, concurrency: 1 }),
      skill('orphan', (_text, task) => once(task.signal, 'abort'), { durable: true }),
      skill('flaky', () => Promise.reject(new Error('no luck')), { durable: true, attempts: 2, backoffMs: 1 }),
    ],
  });
  alice = agent.rpc.as('token-of-alice');
});
afterAll(async () => {
  await agent.close();
  await receivers.close();
});

describe('metrics', () => {
  it('count requests, tasks and commits, under no label that a caller chooses', async () => {
    await alice.send('hi', { skill: 'echo' });
    await alice.refusal('SendMessage', message('hi', { skill: 'chosen-skill' }));
    await alice.refusal('GetTask', { id: 'chosen-id' });
    await alice.refusal('GetTask', { id: 'chosen-id', tenant: 'chosen-tenant' });
    await alice.refusal('chosen-method');
    await shows(
      'a2a_requests_total{agent="default",operation="send",version="1.0",outcome="ok"} 1',
      'a2a_requests_total{agent="default",operation="send",version="1.0",outcome="invalid_params"} 1',
      'a2a_requests_total{agent="default",operation="get",version="1.0",outcome="task_not_found"} 1',
      'a2a_request_duration_seconds_count{agent="default",operation="send"} 2',
      'a2a_tasks_total{agent="default",skill="echo",outcome="completed"} 1',
      'a2a_turn_duration_seconds_count{agent="default",skill="echo"} 1',
      'a2a_first_event_seconds_count{agent="default",skill="echo"} 1',
      'a2a_commit_batch_size_sum{statement="create"} 1',
    );
    expect(await scrape()).not.toContain('chosen');
  });

  it('show what is queued, running and followed', async () => {
    const tasks = await Promise.all([1, 2, 3].map(() => alice.start('hi', { skill: 'held' })));
    const stream = await alice.subscribe(tasks[0].id);
    await shows('a2a_queue_depth{agent="default",skill="held"} 2', 'a2a_running_tasks 1', 'a2a_open_streams 1');
    expect(await scrape()).not.toContain('a2a_first_event_seconds_count{agent="default",skill="held"}');
    released.open();
    await stream.all();
    await shows(
      'a2a_queue_depth{agent="default",skill="held"} 0',
      'a2a_queue_wait_seconds_count{agent="default",skill="held"} 3',
      'a2a_running_tasks 0',
      'a2a_open_streams 0',
      'a2a_memory_used_ratio 0',
    );
  });

  it('count takeovers', async () => {
    const { id } = await alice.start('hi', { skill: 'orphan' });
    await alice.untilState(id, TaskState.Working);
    // To the sweep, an owner that is not among the processes has died.
    await agent.app.get(Database).orm((orm) => orm.query('UPDATE a2a.task SET process_id = 999 WHERE key = $1', [id]));
    await shows('a2a_takeovers_total{agent="default",skill="orphan"} 1');
    await alice.cancel(id);
    await shows('a2a_tasks_total{agent="default",skill="orphan",outcome="canceled"} 1');
  });

  it('count the results of webhooks', async () => {
    const { id: taskId } = await alice.send('hi', { skill: 'notify' });
    for (const status of [200, 410, 503]) {
      const { url } = await receivers.start(answering(status, { 'retry-after': '600' }));
      await alice.call('CreateTaskPushNotificationConfig', { taskId, url });
    }
    await shows(
      ...['delivered', 'gone', 'refused'].map((result) => `a2a_webhook_attempts_total{result="${result}"} 1`),
      'a2a_webhook_lag_seconds_count 1',
      'a2a_webhooks_failing{state="retrying"} 1',
      'a2a_webhooks_failing{state="failed"} 1',
    );
  });

  it('are all in the operations page, which names no other', async () => {
    const namesIn = (text: string) =>
      new Set(text.match(/a2a_[a-z_]+/g)!.map((name) => name.replace(/_(bucket|sum|count)$/, '')));
    expect(namesIn(readFileSync('docs/operations.md', 'utf8'))).toEqual(namesIn(await scrape()));
  });

  it("go into the host's registry, which the module then does not serve", async () => {
    const registry = new Registry();
    const host = await startApp({ options: { metrics: { registry } }, providers: [skill('echo', (text) => text)] });
    try {
      await host.rpc.send('hi');
      expect(await registry.metrics()).toContain('a2a_tasks_total{agent="default",skill="echo",outcome="completed"} 1');
      expect((await fetch(`${host.url}/metrics`, { method: 'HEAD' })).status).toBe(404);
    } finally {
      await host.close();
    }
    expect(await registry.metrics()).toContain('a2a_running_tasks 0');
  });
});

describe('lifecycle events and logs', () => {
  const trailOf = (id: string) => agent.app.get(AuditService).trail.filter(({ taskId }) => taskId === id);

  it('say who began each turn and how it ended', async () => {
    const { id, contextId } = await alice.send('hi', { skill: 'ask' });
    await agent.app.get(A2aService).asHost('carol').answer(id, 'yes');
    expect(trailOf(id)).toMatchObject([
      { type: 'created', contextId, agent: 'default', skill: 'ask', owner: 'caller:alice', actor: { id: 'alice' } },
      { type: 'waiting', turn: 1, state: 'TASK_STATE_INPUT_REQUIRED' },
      { type: 'answered', turn: 2, actor: { kind: 'host', id: 'carol' } },
      { type: 'ended', turn: 2, state: 'TASK_STATE_COMPLETED' },
    ]);
  });

  it('name task, agent and skill, and hold no credentials or contents', async () => {
    const log = vi.spyOn(Logger.prototype, 'log');
    const webhook = notifying(await receivers.start(answering(410)), { token: 'webhook-token' });
    const { id } = await alice.send('private words', { skill: 'flaky', ...webhook });
    const label = `task=${id} agent=default skill=flaky`;
    await until(() => logs.filter((line) => line.includes(label)).length === 3 && trailOf(id).length === 3);
    expect(log.mock.calls.flat()).toEqual([
      `created ${label} turn=1 state=submitted`,
      `retry ${label} turn=1 state=working`,
      `ended ${label} turn=1 state=failed`,
    ]);
    expect(JSON.stringify([logs, trailOf(id)])).not.toMatch(/private words|token-of-alice|webhook-token/);
    await shows('a2a_retries_total{agent="default",skill="flaky"} 1');
    log.mockRestore();
  });

  it('go on past a listener that throws, until it is removed', async () => {
    const listener = vi.fn(() => Promise.reject(new Error('the audit store is away')));
    const stop = agent.app.get(A2aService).onTaskEvent(listener);
    expect((await alice.send('hi', { skill: 'echo' })).status.state).toBe('TASK_STATE_COMPLETED');
    stop();
    await alice.send('hi', { skill: 'echo' });
    expect(listener).toHaveBeenCalledTimes(2);
    expect(logs.join()).toContain('the audit store is away');
  });
});
