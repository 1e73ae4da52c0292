import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { A2aService, TaskState, type StreamResponse } from 'nest-a2a';
import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { WebSocket } from 'ws';
import { TaskService } from '../../../libs/server/src/engine/intake/task.service.js';
import { AgentRegistry } from '../../../libs/server/src/agents/agent.registry.js';
import { callerOf } from '../../../libs/server/src/auth/caller.js';
import { MemoryBudget } from '../../../libs/server/src/storage/memory/memory-budget.js';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { eventsOf, EventStream, gate, outputOf, until } from '../../support/index.js';

const MiB = 2 ** 20;
const CAPACITY = 16 * MiB;

function memoryInUse(): number {
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
  return process.memoryUsage().heapUsed;
}

describe('the memory of streams', () => {
  let agent: TestApp;
  let budget: MemoryBudget;
  let [resume, entered] = [gate(), gate<string>()];

  beforeAll(async () => {
    agent = await startApp({
      options: { bindings: { webSocket: true }, limits: { memoryBytes: CAPACITY } },
      providers: [
        skill('ask', (_text, task) => (task.answer ? 'done' : task.inputRequired('Sure?')), { default: true }),
        skill('write', async function* (text, task) {
          entered.open(task.id);
          await resume.opened;
          for (let i = 0; i < Number(text); i++) yield `${i} `.padEnd(MiB / 4);
        }),
      ],
    });
    budget = agent.app.get(MemoryBudget);
  });
  afterAll(() => agent.close());
  beforeEach(async () => {
    [resume, entered] = [gate(), gate()];
    await until(() => budget.used === 0);
  });

  function subscribe(id: string, patienceMs?: number) {
    const call = { agent: agent.app.get(AgentRegistry).defaultAgent, version: '1.0' as const };
    const caller = { ...callerOf({ id: 'host' }), kind: 'host' as const };
    const tasks = agent.app.get(TaskService);
    return budget.lend('host', { patienceMs }, (memory) => tasks.subscribe({ ...call, caller, memory }, { id }));
  }

  /** Leaves room for small steps alone, and no overdraft. */
  async function crowd(): Promise<() => void> {
    const holds = [0.7, 0.2, 1].map((share, index) => ({ share, hold: budget.open(`other ${index}`) }));
    for (const { share, hold } of holds) await hold.take(Math.floor(share * CAPACITY));
    return () => holds.forEach(({ hold }) => hold.release());
  }

  it('is held for a batch until its reader asks for the next, and the batch is then let go', async () => {
    const { id } = await agent.rpc.send('x'.repeat(3 * MiB));
    await until(() => budget.used === 0);
    const stream = await subscribe(id);
    const opening = await stream.next();
    expect(opening).toMatchObject([{ isLarge: true }]);
    expect(budget.used).toBeGreaterThan(3 * MiB);
    const next = stream.next();
    expect([budget.used, opening]).toEqual([0, []]);
    await agent.app.get(A2aService).asHost().cancel(id);
    expect(await next).toMatchObject([{ final: true, isLarge: false }]);
    stream.close();
  });

  it('is waited for by a subscription, for as long as its request may wait', async () => {
    const { id } = await agent.rpc.send('x'.repeat(MiB));
    await until(() => budget.used === 0);
    const makeRoom = await crowd();
    const patient = subscribe(id);
    await expect(subscribe(id, 20)).rejects.toMatchObject({ reason: 'UNAVAILABLE' });
    makeRoom();
    const stream = await patient;
    expect((await stream.next())![0].event.task?.id).toBe(id);
    stream.close();
  });

  it('lets more subscribers read a large task than fit at once, and is given back when they go', async () => {
    const { id } = await agent.rpc.send('x'.repeat(2 * MiB));
    const read = async () => {
      const stream = await agent.rpc.subscribe(id);
      await stream.next();
      return stream;
    };
    const streams = await Promise.all(Array.from({ length: 6 }, read));
    await until(() => budget.used < MiB);
    await Promise.all(streams.map((stream) => stream.close()));
    await until(() => budget.used === 0);
  });

  it('is all that idle subscribers keep of the Task that they have read', async () => {
    const { id } = await agent.rpc.send('x'.repeat(MiB));
    const overSse = async () => {
      const body = (await agent.rpc.request('SubscribeToTask', { id })).body!.getReader();
      for (let bytes = 0; bytes < MiB;) bytes += ((await body.read()).value as Uint8Array).length;
      return () => body.cancel();
    };
    const overSocket = async () => {
      const socket = new WebSocket(`${agent.rpc.url.replace('http', 'ws')}/ws`);
      await once(socket, 'open');
      socket.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'SubscribeToTask', params: { id } }));
      await once(socket, 'message');
      return async () => socket.terminate();
    };
    const closers = [await overSse(), await overSocket()];
    const before = memoryInUse();
    for (let n = 0; n < 15; n++) closers.push(await overSse(), await overSocket());
    await until(() => budget.used < MiB);
    expect(memoryInUse() - before).toBeLessThan(10 * MiB);
    await Promise.all(closers.map((close) => close()));
  });

  it('lets one feed have more large tasks than fit at once', async () => {
    const ids: string[] = [];
    while (ids.length < 8)
      ids.push((await agent.rpc.send('x'.repeat(MiB), { configuration: { historyLength: 0 } })).id);
    const response = await fetch(`${agent.rpc.url}/events?task_ids=${ids.join()}`, {
      headers: { 'a2a-version': '1.0' },
    });
    const feed = new EventStream<StreamResponse>(response);
    await feed.find(() => feed.frames.length === ids.length);
    expect(new Set(feed.frames.map(({ data }) => data.task?.id))).toEqual(new Set(ids));
    await feed.close();
  });

  it('is not waited for by a blocking send whose result is larger than the budget, until its run is over', async () => {
    const result = agent.rpc.send('32', { skill: 'write' });
    const stream = await agent.rpc.subscribe(await entered.opened);
    const events = eventsOf(stream);
    resume.open();
    const task = await result;
    expect([task.status.state, outputOf(task).length]).toEqual([TaskState.Completed, 8 * MiB]);
    expect((await events).at(-1)).toMatchObject({ statusUpdate: { status: { state: TaskState.Completed } } });
  });

  it('leaves the overdraft to the run of an answer to a large task', async () => {
    const { id: taskId } = await agent.rpc.send('x'.repeat(6 * MiB));
    const task = await agent.rpc.send('yes', { taskId });
    expect([outputOf(task), task.history?.[0].parts[0].text?.length]).toEqual(['done', 6 * MiB]);
  });
});
