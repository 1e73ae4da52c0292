import { Readable } from 'node:stream';
import { TaskFold } from '@a2a/protocol';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { BadRequestException, InternalServerErrorException, NotFoundException } from '@nestjs/common';
import { file, parts, SkillError, TaskState, textOf, type Part, type StreamResponse, type TaskContext } from 'nest-a2a';
import { concat, NEVER, of, throwError } from 'rxjs';
import { logs, skill, startApp, type TestApp } from '../../support/app.js';
import { eventsOf, gate, message, outputOf } from '../../support/index.js';

type Behaviour = (task: TaskContext) => unknown;

let agent: TestApp;
let behaviour: Behaviour;

beforeAll(async () => {
  agent = await startApp({ providers: [skill('any', (_text, task) => behaviour(task))] });
});
afterAll(() => agent.close());

/** Runs a behaviour blocking and streamed, and checks that the replies and the store tell the same story. */
async function run(chosen: Behaviour) {
  behaviour = chosen;
  const task = await agent.rpc.send('go');
  expect(await agent.rpc.get(task.id)).toEqual(task);
  const events = await eventsOf(agent.rpc.stream('go'));
  const streamed = events.reduce((fold, event) => fold.applyEvent(event), new TaskFold(events[0].task!)).task;
  expect(await agent.rpc.get(streamed.id)).toEqual(streamed);
  expect(streamed.artifacts).toEqual(task.artifacts);
  return { ...task, events, content: task.artifacts?.map((artifact) => artifact.parts) };
}

const throwing = (error: unknown) => () => Promise.reject(error);

describe("a skill's output", () => {
  const bytes = { raw: 'AQI=', mediaType: 'application/octet-stream' };

  it.each<[string, Behaviour, Part[][] | undefined]>([
    ['a string', () => 'hi', [[{ text: 'hi' }]]],
    ['an object', async () => ({ text: 'a', at: new Date(0) }), [[{ data: { text: 'a', at: new Date(0).toJSON() } }]]],
    ['an array', () => [1, 2], [[{ data: [1, 2] }]]],
    ['zero', () => 0, [[{ data: 0 }]]],
    ['false', () => false, [[{ data: false }]]],
    ['nothing', () => {}, undefined],
    ['null', () => null, undefined],
    ['bytes', () => Buffer.from([0, 1, 2]).subarray(1), [[bytes]]],
    ['a file', () => file(new Uint8Array([1, 2]), { filename: 'a.bin' }), [[{ ...bytes, filename: 'a.bin' }]]],
    ['a link', () => file(new URL('https://example.com/a')), [[{ url: 'https://example.com/a' }]]],
    ['parts', () => parts('a', { data: 1 }, file(Buffer.from([1, 2]))), [[{ text: 'a' }, { data: 1 }, bytes]]],
    ['an Observable', () => of('a', 'b', { c: 1 }), [[{ text: 'ab' }], [{ data: { c: 1 } }]]],
    ['a stream of text', () => Readable.from(['a', 'b']), [[{ text: 'ab' }]]],
    ['a character cut in two', () => of('\ud83d', '\ude00'), [[{ text: '😀' }]]],
    [
      'a generator',
      async function* () {
        yield* ['a', '', undefined, 'b', { c: 1 }, 'd'];
        return 'e';
      },
      [[{ text: 'ab' }], [{ data: { c: 1 } }], [{ text: 'd' }], [{ text: 'e' }]],
    ],
  ])('may be %s', async (_name, chosen, expected) => {
    const { status, content } = await run(chosen);
    expect(content).toEqual(expected);
    expect(status).toEqual({ state: TaskState.Completed, timestamp: expect.any(String) });
  });

  it('is sent chunk by chunk with none held back, and closed by an empty one', async () => {
    const seen = gate();
    behaviour = async function* () {
      yield 'a';
      await seen.opened;
      yield 'b';
    };
    const stream = await agent.rpc.stream('go');
    await stream.find(({ result }) => result.artifactUpdate);
    seen.open();
    const chunks = (await eventsOf(stream)).flatMap(({ artifactUpdate }) => artifactUpdate ?? []);
    expect(chunks.map(({ artifact, append, lastChunk }) => [textOf(artifact), append, lastChunk])).toEqual([
      ['a', undefined, undefined],
      ['b', true, undefined],
      ['', true, true],
    ]);
  });

  it('is a copy, which the skill cannot change afterwards', async () => {
    const { content } = await run(function* () {
      const counter = { n: 0 };
      while (++counter.n < 3) yield counter;
    });
    expect(content).toEqual([[{ data: { n: 1 } }], [{ data: { n: 2 } }]]);
  });

  it('may go to several named artifacts at once', async () => {
    const { artifacts } = await run(async (task) => {
      const report = task.artifact({ name: 'report', description: 'In words', metadata: { v: 1 } });
      await report.write('a');
      await task.artifact('rows').write({ n: 1 });
      await task.artifact('rows').write({ n: 2 });
      await report.end('b');
    });
    expect(artifacts?.map(({ artifactId: _id, ...artifact }) => artifact)).toEqual([
      { name: 'report', description: 'In words', metadata: { v: 1 }, parts: [{ text: 'ab' }] },
      { name: 'rows', parts: [{ data: { n: 1 } }, { data: { n: 2 } }] },
    ]);
  });

  it('shows progress on the stream and keeps it out of the history', async () => {
    const { events, history, status, metadata } = await run(async (task) => {
      await task.progress('half way');
      task.annotate({ tokens: 7 });
      return task.complete('All booked');
    });
    expect(events[1].statusUpdate?.status).toMatchObject({ state: TaskState.Working, message: { role: 'ROLE_AGENT' } });
    expect(textOf(events[1].statusUpdate!.status.message!)).toBe('half way');
    expect(history?.map(textOf)).toEqual(['go', 'All booked']);
    expect([status.state, metadata]).toEqual([TaskState.Completed, { tokens: 7 }]);
  });

  it.each<[string, Behaviour, TaskState]>([
    ['a rejection', (task) => task.reject('why'), TaskState.Rejected],
    ['a failure', (task) => task.fail('why'), TaskState.Failed],
    ['a request for credentials', (task) => task.authRequired('why'), TaskState.AuthRequired],
    ['a question from an Observable', (task) => concat(of(task.inputRequired('why')), NEVER), TaskState.InputRequired],
  ])('may be %s', async (_name, chosen, state) => {
    expect((await run(chosen)).status).toMatchObject({ state, message: { parts: [{ text: 'why' }] } });
  });

  it('may be a plain Message, unless the caller has been sent the Task', async () => {
    behaviour = (task) => task.reply('hello');
    const reply = { role: 'ROLE_AGENT', parts: [{ text: 'hello' }], contextId: expect.any(String) };
    expect(await agent.rpc.call<StreamResponse>('SendMessage', message('hi'))).toEqual({
      message: { ...reply, messageId: expect.any(String) },
    });
    const { id } = await agent.rpc.start('hi');
    expect((await agent.rpc.untilState(id, TaskState.Completed)).status.message).toMatchObject(reply);

    const seen = gate();
    behaviour = (task) => seen.opened.then(() => task.reply('hello'));
    const stream = await agent.rpc.stream('hi');
    await stream.find(({ result }) => result.task);
    seen.open();
    expect((await eventsOf(stream)).at(-1)?.statusUpdate?.status.message).toMatchObject(reply);
  });

  it('takes nothing more once the turn has ended', async () => {
    const late = gate<TaskContext>();
    behaviour = (task) => late.open(task);
    const { id } = await agent.rpc.send('go');
    await expect((await late.opened).emit('late')).rejects.toThrow('The turn has ended');
    expect((await agent.rpc.get(id)).artifacts).toBeUndefined();
  });
});

describe('a skill that throws', () => {
  it.each([
    ['No such invoice', new SkillError('No such invoice')],
    ['No such order', new NotFoundException('No such order')],
    ['too long; too late', new BadRequestException(['too long', 'too late'])],
  ])('may tell the caller %j', async (text, error) => {
    const { status } = await run(throwing(error));
    expect([status.state, textOf(status.message!)]).toEqual([TaskState.Failed, text]);
  });

  it.each<[string, Behaviour, string]>([
    ['an Error', throwing(new Error('secret')), 'secret'],
    ['an Error with a cause', throwing(new Error('outer', { cause: new Error('secret') })), 'secret'],
    ['a 500', throwing(new InternalServerErrorException('secret')), 'secret'],
    ['a string', throwing('secret'), 'secret'],
    ['an object with no prototype', throwing(Object.assign(Object.create(null), { code: 'secret' })), 'secret'],
    ['in an Observable', () => throwError(() => new Error('secret')), 'secret'],
    ['output that is not JSON', () => ({ n: 1n }), '.n is a bigint'],
    ['a part with two contents', () => parts({ text: 'a', url: 'b' }), 'exactly one'],
    ['a question that it forgot to return', (task) => void task.inputRequired('Which?'), 'return'],
  ])('gives only a reference to the log for %s', async (_name, chosen, detail) => {
    const task = await run(chosen);
    const [, reference] = /^The skill failed\. Reference: (\S+)$/.exec(textOf(task.status.message!))!;
    expect(task.status.state).toBe(TaskState.Failed);
    expect(JSON.stringify(task)).not.toContain(detail);
    expect(logs.find((line) => line.includes(reference))).toContain(detail);
  });

  it('keeps what it had produced', async () => {
    const task = await run(() =>
      concat(
        of('so far'),
        throwError(() => new SkillError('no further')),
      ),
    );
    expect([outputOf(task), task.status.state]).toEqual(['so far', TaskState.Failed]);
  });
});
