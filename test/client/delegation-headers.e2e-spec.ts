import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { TaskState, type TaskContext } from 'nest-a2a';
import { A2aClientModule, RemoteAgents, type DelegateOptions, type RemoteReply } from 'nest-a2a/client';
import { logs, skill, startApp, type TestApp } from '../support/app.js';
import { gate, outputOf, until } from '../support/index.js';

const EXTENSION = 'https://example.com/extensions/trace';
const headers = { Authorization: 'Bearer bob-token' };

let remote: TestApp;
let parent: TestApp;
let remoteIds: string[];
let calls: { method: string; token: string | null; extensions: string | null; status: number }[];
let isTokenExpired: boolean;

const delegate = (
  task: TaskContext,
  skillId: string,
  options?: DelegateOptions,
  agent = 'bare',
): Promise<RemoteReply> =>
  parent.app
    .get(RemoteAgents)
    .get(agent)
    .delegate(task, 'work', 'Go', { skillId, headers, extensions: [EXTENSION], ...options });
const remoteIsCanceled = async (token = 'bob-token') =>
  remote.rpc.as(token).untilState(await until(() => remoteIds[0]), TaskState.Canceled);
const warningsOf = (id: string) => logs.filter((line) => line.includes(id));

const recordingFetch: typeof fetch = async (url, init) => {
  const sent = new Headers(init?.headers);
  const response = isTokenExpired ? new Response(null, { status: 401 }) : await fetch(url, init);
  const { method } = JSON.parse((init?.body as string) ?? '{}');
  const { status } = response;
  if (method) calls.push({ method, token: sent.get('authorization'), extensions: sent.get('a2a-extensions'), status });
  return response;
};

async function startHolding(): Promise<string> {
  const { id } = await parent.rpc.start('Go', { skill: 'holding' });
  await until(async () => outputOf(await parent.rpc.get(id)) === 'Begun');
  return id;
}

beforeAll(async () => {
  remote = await startApp({
    options: { auth: { bearer: { bob: 'bob-token', service: 'service-token' } } },
    providers: [
      skill('hold', async (_text, task) => {
        remoteIds.push(task.id);
        await task.emit('Begun');
        await gate().opened;
      }),
      skill('ask', (_text, task) => {
        remoteIds.push(task.id);
        return task.answer ? 'Thanks' : task.inputRequired('Sure?');
      }),
      skill('context', (_text, task) => task.contextId),
    ],
  });
  const bare = { url: remote.url, fetch: recordingFetch };
  parent = await startApp({
    options: { auth: { bearer: { ann: 'ann-token' } } },
    imports: [A2aClientModule.forRoot({ agents: { bare, service: { ...bare, auth: { bearer: 'service-token' } } } })],
    providers: [
      skill('holding', (_text, task) => delegate(task, 'hold')),
      skill('impatient', (_text, task) => delegate(task, 'hold', { timeoutMs: 1000 }).catch(() => 'Gave up')),
      skill('asking', async (_text, task) => (await delegate(task, 'ask')).question?.relay()),
      skill('failing', (_text, task) => delegate(task, 'ask').then(() => task.fail('No'))),
      skill('traced', async (_text, task) =>
        (await delegate(task, 'ask', { headers: { 'X-Trace': '1' } }, 'service')).question!.relay(),
      ),
      skill('context', (_text, task) => delegate(task, 'context').then(() => {})),
    ],
  });
  parent.rpc = parent.rpc.as('ann-token');
});
beforeEach(() => {
  [remoteIds, calls, isTokenExpired] = [[], [], false];
});
afterAll(async () => {
  await parent.close();
  await remote.close();
});

describe('a delegation with headers', () => {
  it('is canceled with them, and nothing is logged', async () => {
    const id = await startHolding();
    await parent.rpc.cancel(id);
    await remoteIsCanceled();
    await until(() => calls.filter(({ method }) => method === 'CancelTask').length === 2);
    await parent.rpc.get(id);
    expect(calls).toContainEqual({
      method: 'CancelTask',
      token: 'Bearer bob-token',
      extensions: EXTENSION,
      status: 200,
    });
    expect(warningsOf(id)).toEqual([]);
  });

  it.each(['impatient', 'failing'])('is canceled with them by the %s skill', async (skillId) => {
    await parent.rpc.send('Go', { skill: skillId });
    expect((await remoteIsCanceled()).id).toBe(remoteIds[0]);
  });

  it('logs a cancel that was refused in spite of them', async () => {
    const id = await startHolding();
    isTokenExpired = true;
    await parent.rpc.cancel(id);
    expect(await until(() => warningsOf(id)[0])).toMatch(new RegExp(`${remoteIds[0]}.*UNAUTHENTICATED`));
  });

  it('sends them and its extensions with every call', async () => {
    const { id } = await parent.rpc.send('Go', { skill: 'asking' });
    expect(outputOf(await parent.rpc.send('Yes', { taskId: id }))).toBe('Thanks');
    const ofTask = calls.filter(({ method }) => method !== 'CancelTask');
    expect(ofTask.map(({ method }) => method)).toContain('GetTask');
    for (const call of ofTask) expect(call).toMatchObject({ token: 'Bearer bob-token', extensions: EXTENSION });
  });

  it("is canceled with the client's own credentials when its task has no run", async () => {
    await parent.rpc.cancel((await parent.rpc.send('Go', { skill: 'traced' })).id);
    expect((await remoteIsCanceled('service-token')).id).toBe(remoteIds[0]);
  });

  it('is named in the log when its task was waiting and only they would do', async () => {
    const { id } = await parent.rpc.send('Go', { skill: 'asking' });
    await parent.rpc.cancel(id);
    expect(await until(() => warningsOf(id)[0])).toContain(`${remoteIds[0]} cannot be canceled without`);
  });

  it('keeps its remote context for a short local one, since they authenticate it', async () => {
    const remoteContext = async () => outputOf(await parent.rpc.send('Go', { skill: 'context', contextId: 'chat' }));
    expect(await remoteContext()).toBe(await remoteContext());
  });
});
