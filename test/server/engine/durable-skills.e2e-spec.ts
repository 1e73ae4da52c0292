import { TaskState, textOf } from '@a2a/protocol';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { SkillError, type TaskAborted, type TaskContext } from 'nest-a2a';
import { once } from 'node:events';
import { Queues } from '../../../libs/server/src/storage/queues/queues.js';
import { TaskJobs } from '../../../libs/server/src/storage/queues/task-jobs.js';
import { logs, skill, type TestApp } from '../../support/app.js';
import { eventsOf, gate, outputOf, until } from '../../support/index.js';
import { SETUPS, startAppOn } from '../../support/fleet/backends.js';
import { NEVER_MS } from '../../support/fleet/times.js';

type Script = (task: TaskContext) => unknown;

const scripts = new Map<string, Script>();
const runScript = (name: string, task: TaskContext) => scripts.get(name)!(task);

/** The text of a message that makes the skill do this. */
function script(run: Script): string {
  scripts.set(`${scripts.size}`, run);
  return `${scripts.size - 1}`;
}

const providers = [
  skill('plain', runScript),
  skill('durable', runScript, { durable: true }),
  skill('retried', runScript, { durable: true, attempts: 3, backoffMs: 100 }),
  skill('patient', runScript, { durable: true, attempts: 2, backoffMs: NEVER_MS }),
  skill('brief', runScript, { durable: true, timeLimitMs: 200, attempts: 3 }),
  skill('narrow', runScript, { durable: true, concurrency: 2 }),
  skill('paced', runScript, { durable: true, rateLimit: { max: 2, perMs: 400 } }),
  skill('rationed', runScript, { durable: true, rateLimit: { max: 2, perMs: NEVER_MS } }),
];

describe.each(SETUPS)('durable skills on %s', (where) => {
  let agent: TestApp;
  beforeAll(async () => void (agent = await startAppOn(where, { providers })));
  afterAll(() => agent.close());

  const send = (id: string, run: Script) => agent.rpc.send(script(run), { skill: id });
  const queueOf = (id: string) => agent.app.get(Queues).queue(`a2a.default.${id}`);
  const sendMany = (count: number, id: string, run: Script) =>
    Promise.all(Array.from({ length: count }, () => send(id, run)));

  it.concurrent('stream and take turns as plain skills do', async () => {
    const text = script(async function* (task) {
      yield 'a';
      yield task.answer?.text ?? 'b';
      return task.answer ? undefined : task.inputRequired('More?');
    });
    const [plain, durable] = await Promise.all(
      ['plain', 'durable'].map(async (id) => {
        const [first, ...events] = await eventsOf(agent.rpc.stream(text, { skill: id }));
        const { artifacts, status } = await agent.rpc.send('c', { taskId: first.task!.id });
        const chunks = events.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact ?? []);
        return { chunks, asked: events.at(-1)!.statusUpdate!.status.state, artifacts, state: status.state };
      }),
    );
    expect(durable).toEqual(plain);
    expect([outputOf(durable), durable.asked]).toEqual(['abac', TaskState.InputRequired]);
  });

  it.concurrent('are not retried by default', async () => {
    let runs = 0;
    const { status } = await send('durable', () => Promise.reject(new Error(`run ${++runs}`)));
    expect([status.state, runs]).toEqual([TaskState.Failed, 1]);
  });

  it.concurrent('are retried with backoff, skip finished steps and show their output once', async () => {
    const seen = { keys: [] as string[], loads: 0 };
    const enqueue = vi.spyOn(agent.app.get(TaskJobs), 'enqueue');
    const done = await send('retried', async (task) => {
      const loaded = await task.step('load', async () => {
        await task.emit(`load ${++seen.loads}, `);
        return { at: new Date(0), bytes: Buffer.from('x'), nothing: undefined };
      });
      await task.step('pay', ({ idempotencyKey }) => {
        if (seen.keys.push(idempotencyKey) < 3) throw new Error('Not yet');
      });
      await task.emit(`attempt ${task.attempt} at ${loaded.at.getTime()} with ${loaded.bytes.toString()}`);
    });
    expect(outputOf(done)).toBe('load 1, attempt 3 at 0 with x');
    expect(new Set(seen.keys).size).toBe(1);
    const pauses = enqueue.mock.calls.filter(([{ key }, delayMs]) => key === done.id && delayMs);
    expect(pauses.map(([, delayMs]) => delayMs)).toEqual([100, 200]);
  });

  it.concurrent('are overtaken while they wait to be retried', async () => {
    let runs = 0;
    const failing = script(() => Promise.reject(new Error(`run ${++runs}`)));
    await agent.rpc.start(failing, { skill: 'patient' });
    await until(() => queueOf('patient').getDelayedCount());
    expect([outputOf(await send('patient', () => 'later')), runs]).toEqual(['later', 1]);
  });

  it.concurrent('fail after the last attempt, and at once for an error meant for the caller', async () => {
    const attempts: number[] = [];
    const exhausted = await send('retried', (task) => Promise.reject(new Error(`${attempts.push(task.attempt)}`)));
    expect([exhausted.status.state, attempts]).toEqual([TaskState.Failed, [1, 2, 3]]);
    const refused = await send('retried', (task) => Promise.reject(new SkillError(`No, at attempt ${task.attempt}`)));
    expect(textOf(refused.status.message!)).toBe('No, at attempt 1');
  });

  it.concurrent('keep steps across turns, with a key for each task and name', async () => {
    const keys: string[] = [];
    const run: Script = async (task) => {
      await Promise.all(['a', 'b'].map((name) => task.step(name, (step) => void keys.push(step.idempotencyKey))));
      return task.answer ? 'done' : task.inputRequired('Sure?');
    };
    for (const { id } of await sendMany(2, 'durable', run)) await agent.rpc.send('yes', { taskId: id });
    expect([keys.length, new Set(keys).size]).toEqual([4, 4]);
  });

  it.concurrent.each<[string, Script]>([
    [
      'The step name "twice" is used twice',
      async (task) => [await task.step('twice', () => 1), await task.step('twice', () => 2)],
    ],
    ['In the step "map", the result.rows is of type Map', (task) => task.step('map', () => ({ rows: new Map() }))],
    ['In the step "big", the result is a bigint', (task) => task.step('big', () => 1n)],
  ])('fail on the first run with: %s', async (error, run) => {
    const { id, status } = await send('durable', run);
    expect(status.state).toBe(TaskState.Failed);
    expect(logs.find((line) => line.includes(id))).toContain(error);
  });

  it.concurrent('stop at their time limit, which is not retried', async () => {
    const reasons: string[] = [];
    const { status } = await send('brief', async ({ signal }) => {
      await once(signal, 'abort');
      reasons.push((signal.reason as TaskAborted).kind);
    });
    expect([textOf(status.message!), reasons]).toEqual([
      expect.stringContaining('time limit of 200 ms'),
      ['time-limit'],
    ]);
  });

  it.concurrent('run 50 at once by default', async () => {
    const all = gate();
    let running = 0;
    const tasks = await sendMany(50, 'durable', () => (++running === 50 ? all.open() : all.opened));
    expect(tasks.filter(({ status }) => status.state === TaskState.Completed)).toHaveLength(50);
  });

  it.concurrent('keep to their concurrency, starve no other skill, and can be canceled while queued', async () => {
    const release = gate();
    let [running, most, runs] = [0, 0, 0];
    const text = script(async () => {
      runs++;
      most = Math.max(most, ++running);
      await release.opened;
      running--;
    });
    const start = () => agent.rpc.start(text, { skill: 'narrow' });
    const tasks = await Promise.all(Array.from({ length: 6 }, start));
    await until(() => running === 2);
    await agent.rpc.cancel((await start()).id);
    const last = await start();
    expect(outputOf(await send('durable', () => 'served'))).toBe('served');
    release.open();
    for (const { id } of [...tasks, last]) await agent.rpc.untilState(id, TaskState.Completed);
    expect([most, runs]).toEqual([2, 7]);
  });

  it.concurrent('keep to their rate limit', async () => {
    let runs = 0;
    const counted = script(() => (runs++, 'done'));
    const queue = queueOf('rationed');
    await Promise.all(Array.from({ length: 6 }, () => agent.rpc.start(counted, { skill: 'rationed' })));
    await until(async () => runs >= 2 && (await queue.getRateLimitTtl(2)) > 0 && (await queue.getWaitingCount()) >= 4);
    expect(runs).toBe(2);
  });

  it.concurrent('go on in the next period of their rate limit', async () => {
    expect((await sendMany(6, 'paced', () => 'done')).map(outputOf)).toEqual(Array(6).fill('done'));
  });
});
