import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Injectable } from '@nestjs/common';
import { AgentSkill, SkillError, TaskContext, TaskState, textOf, type Task } from 'nest-a2a';
import { A2aClient, A2aClientModule, InjectAgent, RemoteAgents, RemoteTaskError } from 'nest-a2a/client';
import { z } from 'zod';
import { skill, startApp, type TestApp } from '../support/app.js';
import { eventsOf, gate, outputOf, Program, until, type Gate } from '../support/index.js';
import { OFFICIAL_AGENTS } from './fixtures.js';

@Injectable()
class TripSkills {
  constructor(@InjectAgent('flights') private readonly flights: A2aClient) {}

  @AgentSkill({ id: 'trip', description: 'Plans a trip', durable: true })
  async plan(text: string, task: TaskContext) {
    const flight = await this.flights.delegate(task, 'flight', text, { skillId: 'book' });
    if (flight.question) return flight.question.relay();
    return task.complete(`Booked: ${flight.text}`);
  }
}

let remote: TestApp;
let parent: TestApp;
let official: Program;
/** The remote tasks that were started, by their input. */
const started = new Map<string, { id: string; contextId: string }[]>();
const gates = new Map<string, Gate>();

const note = (text: string, { id, contextId, turn }: TaskContext) =>
  turn === 1 && started.set(text, [...(started.get(text) ?? []), { id, contextId }]);
const gateOf = (text: string) => gates.get(text) ?? gates.set(text, gate()).get(text)!;
const agent = (name = 'flights') => parent.app.get(RemoteAgents).get(name);
const alice = () => parent.rpc.as('alice-token');
const named = ({ artifacts = [] }: Task) =>
  Object.fromEntries(artifacts.map((artifact) => [artifact.name, textOf(artifact)]));
const remoteEnds = async (text: string, state: TaskState) =>
  remote.rpc.as('service-token').untilState((await until(() => started.get(text)))[0].id, state);

const remoteSkills = [
  skill('say', async (text, task) => {
    note(text, task);
    await task.progress('Thinking');
    for (const word of text.split(/(?<= )/)) await task.emit(word);
  }),
  skill('book', (text, task) => {
    note(text, task);
    if (task.turn === 1) return task.inputRequired('Which day?');
    if (task.turn === 3) return `${text} on ${task.state.day as string} for ${JSON.stringify(task.answer!.data)}`;
    task.state.day = task.answer!.text;
    return task.inputRequired('How many?', z.object({ seats: z.int() }));
  }),
  skill('ask', (text, task) => (task.answer ? `${text}=${task.answer.text}` : task.inputRequired(`${text}?`))),
  skill('hold', async (text, task) => {
    note(text, task);
    await task.emit('before ');
    await gateOf(text).opened;
    await task.emit('after');
  }),
  skill('redo', async (_text, task) => {
    await task.artifact('draft').write('wrong');
    await task.artifact('draft').replace('right');
    await task.artifact('notes').end({ checked: true });
  }),
  skill('reply', (text, task) => task.reply(text)),
  skill('fail', (_text, task) => task.fail('No seats left')),
];

const hold = (text: string, task: TaskContext) => agent().delegate(task, 'held', text, { skillId: 'hold' });

const parentSkills = [
  skill('one', async (text, task) => {
    await agent().delegate(task, 'one', text, { skillId: task.metadata.remote as string });
  }),
  skill('both', async (_text, task) => {
    const skillId = task.metadata.remote as string;
    const replies = await Promise.all(
      ['a b c', 'x y z'].map((text) => agent().delegate(task, text[0], text, { skillId })),
    );
    return replies.find((reply) => reply.question)?.question!.relay();
  }),
  skill('self-answering', async (text, task) => {
    const { question } = await agent().delegate(task, 'quiet', text, { skillId: 'ask', artifacts: false });
    return (await question!.answer('42')).text.toUpperCase();
  }),
  skill('catching', (text, task) =>
    agent()
      .delegate(task, 'doomed', text, { skillId: 'fail' })
      .catch((error) => error instanceof RemoteTaskError && { agent: error.agent, message: error.message }),
  ),
  skill('official', async (name, task) => (await agent(name).delegate(task, 'paint', 'ask')).question?.relay()),
  skill('holding', hold),
  skill('slow', hold, { timeLimitMs: 1000 }),
  skill('impatient', (text, task) =>
    agent()
      .delegate(task, 'held', text, { skillId: 'hold', timeoutMs: 1000 })
      .catch((error) => error.reason),
  ),
  ...['throwing', 'failing'].map((id) =>
    skill(id, async (text, task) => {
      hold(text, task).catch(() => {});
      await gateOf(`${text} parent`).opened;
      if (id === 'throwing') throw new SkillError('Something else went wrong');
      return task.fail('Something else went wrong');
    }),
  ),
  skill(
    'retrying',
    async (text, task) => {
      const held = hold(text, task);
      if (task.attempt > 1) {
        gateOf(text).open();
        await held;
        return;
      }
      held.catch(() => {});
      await gateOf(`${text} parent`).opened;
      throw new Error('Try again');
    },
    { durable: true, attempts: 2, backoffMs: 1 },
  ),
  skill(
    'recursive',
    async (text, task) => {
      if (text === '0') await task.emit('bottom');
      else await agent('self').delegate(task, 'child', `${Number(text) - 1}`, { skillId: 'recursive' });
    },
    { durable: true },
  ),
];

beforeAll(async () => {
  remote = await startApp({ options: { auth: { bearer: { service: 'service-token' } } }, providers: remoteSkills });
  official = await Program.start(OFFICIAL_AGENTS);
  const agents = {
    '1.0': `${official.url}/v1`,
    '0.3': `${official.url}/v0.3`,
    polled: `${official.url}/no-streams`,
    flights: { url: remote.url, auth: { bearer: 'service-token' } },
    // The parent's port is not known before it listens.
    self: {
      url: 'http://127.0.0.1',
      auth: { bearer: 'alice-token' },
      fetch: ((url, init) => fetch(new URL(new URL(url as string).pathname, parent.url), init)) as typeof fetch,
    },
  };
  parent = await startApp({
    options: { auth: { bearer: { alice: 'alice-token', bob: 'bob-token' } }, workerConcurrency: 1 },
    imports: [A2aClientModule.forRoot({ agents })],
    providers: [TripSkills, ...parentSkills],
  });
});

afterAll(async () => {
  await parent.close();
  await remote.close();
  await official.kill();
});

/** Starts a task, and waits until the remote task's first chunk has reached it. */
async function startHolding(skillId: string) {
  const text = randomUUID();
  const { id } = await alice().start(text, { skill: skillId });
  await until(async () => outputOf(await alice().get(id)) === 'before ');
  return { id, text };
}

describe('a skill that delegates', () => {
  it('relays progress and chunks from several agents at once, in separate artifacts', async () => {
    const events = await eventsOf(alice().stream('', { skill: 'both', metadata: { remote: 'say' } }));
    const progress = events.flatMap(({ statusUpdate }) => statusUpdate?.status.message ?? []).map(textOf);
    expect(progress.sort()).toEqual(['a: Thinking', 'x: Thinking']);
    expect(events.filter(({ artifactUpdate }) => artifactUpdate?.append).length).toBeGreaterThanOrEqual(4);
    expect(named(await alice().get(events[0].task!.id))).toEqual({ a: 'a b c', x: 'x y z' });
  });

  it('follows an artifact that is rewritten, and keeps data as data', async () => {
    const { artifacts } = await alice().send('', { skill: 'one', metadata: { remote: 'redo' } });
    expect(artifacts!.map(({ name, parts }) => [name, parts[0]])).toEqual([
      ['one', { text: 'right' }],
      ['one-2', { data: { checked: true } }],
    ]);
  });

  it('shows a plain reply as an artifact', async () => {
    expect(named(await alice().send('Hi', { skill: 'one', metadata: { remote: 'reply' } }))).toEqual({ one: 'Hi' });
  });

  it('gets a typed error for a remote failure, which its caller is not shown', async () => {
    const caught = await alice().send('', { skill: 'catching' });
    expect(caught.artifacts![0].parts[0].data).toEqual({
      agent: 'flights',
      message: 'flights: The task ended as failed: No seats left',
    });
    const { status } = await alice().send('', { skill: 'one', metadata: { remote: 'fail' } });
    expect(textOf(status.message!)).toMatch(/^The skill failed/);
  });

  it('relays questions and answers to one remote task, and asks again after an answer that it refuses', async () => {
    const { id, status } = await alice().send('Oslo', { skill: 'trip' });
    const answer = async (text: string) => textOf((await alice().send(text, { taskId: id })).status.message!);
    expect(textOf(status.message!)).toBe('Which day?');
    expect(await answer('Monday')).toBe('How many?');
    expect(await answer('{"seats":"all"}')).toMatch(/^Invalid parameters.*\nHow many\?$/s);
    expect(await answer('{"seats":2}')).toBe('Booked: Oslo on Monday for {"seats":2}');
    expect(started.get('Oslo')).toHaveLength(1);
  });

  it('gives each answer to the agent that asked', async () => {
    const { id, status } = await alice().send('', { skill: 'both', metadata: { remote: 'ask' } });
    expect(textOf(status.message!)).toBe('a b c?');
    expect(textOf((await alice().send('1', { taskId: id })).status.message!)).toBe('x y z?');
    const done = await alice().send('2', { taskId: id });
    expect(done.artifacts!.map(textOf)).toEqual(['a b c=1', 'x y z=2']);
  });

  it.each(['1.0', '0.3', 'polled'])("relays a question from the official SDK's server: %s", async (name) => {
    const { id, status } = await alice().send(name, { skill: 'official' });
    expect(textOf(status.message!)).toBe('Which colour?');
    const done = await alice().send('blue', { taskId: id });
    expect([done.status.state, named(done)]).toEqual([TaskState.Completed, { paint: 'blue' }]);
  });

  it('can answer a question itself', async () => {
    expect(outputOf(await alice().send('n', { skill: 'self-answering' }))).toBe('N=42');
  });

  it('derives a remote context for each caller and context', async () => {
    const contextFor = async (token: string, contextId: string) => {
      const text = randomUUID();
      await parent.rpc.as(token).send(text, { skill: 'one', contextId, metadata: { remote: 'say' } });
      return started.get(text)![0].contextId;
    };
    const first = await contextFor('alice-token', 'chat');
    expect(await contextFor('alice-token', 'chat')).toBe(first);
    expect(
      new Set(['chat', first, await contextFor('bob-token', 'chat'), await contextFor('alice-token', 'other')]).size,
    ).toBe(4);
  });

  it('leaves the remote task running for its next run, which rejoins it', async () => {
    const { id, text } = await startHolding('retrying');
    gateOf(`${text} parent`).open();
    expect(outputOf(await alice().untilState(id, TaskState.Completed))).toBe('before after');
    expect(started.get(text)).toHaveLength(1);
  });

  it('does not use up the one slot that its children need', async () => {
    expect(outputOf(await alice().send('3', { skill: 'recursive' }))).toBe('bottom');
  });
});

describe('a remote task is canceled', () => {
  it('with its parent', async () => {
    const { id, text } = await startHolding('holding');
    await alice().cancel(id);
    await remoteEnds(text, TaskState.Canceled);
  });

  it('with a parent that waits for an answer, and so has no run', async () => {
    await alice().cancel((await alice().send('Rome', { skill: 'trip' })).id);
    await remoteEnds('Rome', TaskState.Canceled);
  });

  it.each(['throwing', 'failing'])('by a %s parent', async (skillId) => {
    const { text } = await startHolding(skillId);
    gateOf(`${text} parent`).open();
    await remoteEnds(text, TaskState.Canceled);
  });

  it.each([
    ['slow', TaskState.Failed],
    ['impatient', TaskState.Completed],
  ])('by the time limit of the %s skill', async (skillId, state) => {
    expect((await alice().send(skillId, { skill: skillId })).status.state).toBe(state);
    await remoteEnds(skillId, TaskState.Canceled);
  });
});
