import { randomUUID } from 'node:crypto';
import { TaskFold } from '@a2a/protocol';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { TaskState, textOf, type StreamResponse } from 'nest-a2a';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { eventsOf, gate, message, outputOf, type EventStream } from '../../support/index.js';

const folded = (events: StreamResponse[]) =>
  events.reduce((fold, event) => fold.applyEvent(event), new TaskFold(events[0].task!)).task;
const counted = (n: number) => Array.from({ length: n }, (_, i) => `${i} `).join('');
const idsOf = ({ frames }: EventStream) => frames.map(({ id }) => Number(id));
const consecutive = (ids: number[]) => ids.map((_id, index) => ids[0] + index);

describe('streams', () => {
  let agent: TestApp;
  let resume = gate();
  let entered = gate<string>();

  beforeEach(() => {
    [resume, entered] = [gate(), gate()];
  });
  beforeAll(async () => {
    agent = await startApp({
      options: { keepAliveMs: 20 },
      providers: [
        skill(
          'count',
          async function* (text, task) {
            entered.open(task.id);
            yield '0 ';
            await resume.opened;
            for (let i = 1; i < Number(text); i++) {
              yield `${i} `;
              if (i % 10 === 0) await new Promise(setImmediate);
            }
          },
          { default: true },
        ),
        skill('bulk', async function* () {
          await resume.opened;
          for (let i = 0; i < 300; i++) yield `${i} `.padEnd(100_000);
        }),
        skill('ask', async function* (_text, task) {
          yield `turn ${task.turn} `;
          await task.progress('thinking');
          if (task.turn < 3) return task.inputRequired('And?');
        }),
      ],
    });
  });
  afterAll(() => agent.close());

  it('open with the Task, number their events, and end with the final status', async () => {
    resume.open();
    const stream = await agent.rpc.stream('3000');
    const events = await eventsOf(stream);
    expect(stream.response.status).toBe(200);
    expect(stream.response.headers.get('cache-control')).toContain('no-cache');
    expect(events[0].task?.history?.map(textOf)).toEqual(['3000']);
    expect(events.at(-1)?.statusUpdate?.status.state).toBe(TaskState.Completed);
    expect(idsOf(stream)).toEqual(consecutive(idsOf(stream)));
    expect(folded(events).artifacts?.[0].parts).toEqual([{ text: counted(3000) }]);
  });

  it('show nothing that GetTask does not have yet', async () => {
    const stream = await agent.rpc.stream('2');
    const { data } = await stream.find(({ result }) => result.artifactUpdate);
    expect(outputOf(await agent.rpc.get(data.result.artifactUpdate!.taskId))).toBe('0 ');
    resume.open();
    await stream.all();
  });

  it('keep a quiet connection alive with comments that make no event', async () => {
    const response = await agent.rpc.request('SendStreamingMessage', message('1'));
    let text = '';
    for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) {
      text += chunk;
      if (text.includes(': keep-alive\n: keep-alive\n')) resume.open();
    }
    expect(text).not.toContain(': keep-alive\n\n');
    expect(text).toContain(TaskState.Completed);
  });

  it('give each of many subscribers the whole output, whenever it joins and whoever leaves', async () => {
    const { id } = await agent.rpc.start('300');
    const [leaver, ...early] = await Promise.all(Array.from({ length: 20 }, () => agent.rpc.subscribe(id)));
    await leaver.close();
    resume.open();
    const late = await Promise.all(Array.from({ length: 10 }, () => agent.rpc.subscribe(id, '1')));
    for (const stream of [...early, ...late]) {
      expect(outputOf(folded(await eventsOf(stream)))).toBe(counted(300));
    }
  });

  it.each(['SendStreamingMessage', 'SendMessage'])('leave the task running when a %s hangs up', async (method) => {
    const hangUp = new AbortController();
    const reading = agent.rpc.request(method, message('3'), hangUp.signal).then((response) => response.text());
    const id = await entered.opened;
    hangUp.abort();
    await expect(reading).rejects.toMatchObject({ name: 'AbortError' });
    await agent.rpc.get(id);
    resume.open();
    expect(outputOf(await agent.rpc.untilState(id, TaskState.Completed))).toBe(counted(3));
  });

  it('resume from Last-Event-ID with the Task as it was, and then exactly what was missed', async () => {
    const first = await agent.rpc.stream('50');
    const last = await first.find(({ result }) => result.artifactUpdate);
    await first.close();
    resume.open();
    const task = await agent.rpc.untilState(await entered.opened, TaskState.Completed);

    const second = await agent.rpc.subscribe(task.id, last.id);
    const events = await eventsOf(second);
    expect([outputOf(events[0].task!), events[0].task?.status.state]).toEqual(['0 ', TaskState.Working]);
    expect(idsOf(second)).toEqual(consecutive([Number(last.id), ...idsOf(second).slice(1)]));
    expect(folded(events)).toEqual(task);
  });

  it('resume from any event of any turn', async () => {
    const events = await eventsOf(agent.rpc.stream('a', { skill: 'ask' }));
    const taskId = events[0].task!.id;
    for (const text of ['b', 'c']) events.push(...(await eventsOf(agent.rpc.stream(text, { taskId }))));
    const task = await agent.rpc.get(taskId);
    for (let seq = 1; seq <= events.length; seq++) {
      const resumed = await eventsOf(agent.rpc.subscribe(taskId, `${seq}`));
      const then = folded(events.slice(0, seq));
      expect(resumed[0].task).toMatchObject({ status: { state: then.status.state }, history: then.history });
      expect(resumed[0].task?.artifacts).toEqual(then.artifacts);
      expect([folded(resumed).artifacts, folded(resumed).status]).toEqual([task.artifacts, task.status]);
    }
  });

  it('carry a subscriber of a waiting task into its next turn', async () => {
    const { id } = await agent.rpc.send('a', { skill: 'ask' });
    const stream = await agent.rpc.subscribe(id);
    await agent.rpc.send('b', { taskId: id });
    const events = await eventsOf(stream);
    expect(events[0].task?.status.state).toBe(TaskState.InputRequired);
    expect(outputOf(folded(events))).toBe('turn 1 turn 2 ');
  });

  it('end when their task is canceled', async () => {
    const stream = await agent.rpc.stream('2');
    await agent.rpc.cancel(await entered.opened);
    expect((await eventsOf(stream)).at(-1)?.statusUpdate?.status.state).toBe(TaskState.Canceled);
  });

  it('let a reader that stalls hold nothing up, and then give it every chunk', async () => {
    const stalled = await agent.rpc.stream('go', { skill: 'bulk' });
    const { id } = (await stalled.next())!.data.result.task!;
    const quick = await agent.rpc.subscribe(id);
    resume.open();
    const expected = folded(await eventsOf(quick));
    const events = await eventsOf(stalled);
    expect(idsOf(stalled)).toEqual(consecutive(idsOf(stalled)));
    expect(outputOf(expected)).toHaveLength(30_000_000);
    expect(outputOf(folded(events)) === outputOf(expected)).toBe(true);
  });

  it('are refused for a finished task, an unknown one and an event that never was', async () => {
    resume.open();
    const { id } = await agent.rpc.send('1');
    expect((await agent.rpc.refusal('SubscribeToTask', { id })).code).toBe(-32004);
    expect((await agent.rpc.refusal('SubscribeToTask', { id: randomUUID() })).code).toBe(-32001);
    for (const lastEventId of ['99', 'abc', '-1']) {
      const refusal = await agent.rpc.with({ 'last-event-id': lastEventId }).refusal('SubscribeToTask', { id });
      expect(refusal.message).toContain('Last-Event-ID');
    }
  });

  it('mark only their last event as final in 0.3', async () => {
    const params = { message: { role: 'user', parts: [{ text: 'a' }], metadata: { skillId: 'ask' } } };
    const stream = await agent.rpc.with({ 'a2a-version': undefined }).open<any>('message/stream', params);
    expect((await stream.all()).map(({ result }) => [result.kind, result.final])).toEqual([
      ['task', undefined],
      ['artifact-update', undefined],
      ['status-update', false],
      ['artifact-update', undefined],
      ['status-update', true],
    ]);
  });
});
