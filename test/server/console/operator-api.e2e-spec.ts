import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { optionsFromEnvironment, type A2aModuleOptions } from 'nest-a2a';
import { startApp, type TestApp } from '../../support/app.js';
import { createStorage, hasPostgres, type TestStorage } from '../../support/index.js';
import { SKILLS } from './agent.js';

const KEY = '00000000-0000-7000-8000-000000000000';
const ROUTES = [
  ['GET', 'tasks'],
  ['GET', `tasks/${KEY}`],
  ['GET', `tasks/${KEY}/turns/1`],
  ['POST', `tasks/${KEY}/cancel`],
  ['GET', 'deliveries'],
  ['POST', `deliveries/${KEY}/retry`],
  ['GET', 'workers'],
];

const call = ({ url }: TestApp, path: string, headers?: Record<string, string>, method = 'GET') =>
  fetch(`${url}/a2a/console/api/${path}`, { method, headers });

/** The different statuses that the routes answer with. */
async function statusesOf(app: TestApp, headers?: Record<string, string>) {
  const responses = await Promise.all(ROUTES.map(([method, path]) => call(app, path, headers, method)));
  return [...new Set(responses.map(({ status }) => status))];
}

describe('the option console', () => {
  let storage: TestStorage;
  beforeAll(async () => void (storage = await createStorage()));
  afterAll(() => storage.remove());

  async function withApp(options: Partial<A2aModuleOptions>, test: (app: TestApp) => Promise<void>) {
    const app = await startApp({ storage, options });
    await test(app).finally(() => app.close());
  }

  type Case = [string, Partial<A2aModuleOptions>, number];
  const ON_A_WORKER: Case = ['nothing on a worker', { role: 'worker', console: { operator: () => true } }, 404];

  it.each<Case>([
    ['nothing by default', {}, 404],
    ['the page alone without an operator check', { console: true }, 200],
    ...(hasPostgres ? [ON_A_WORKER] : []),
  ])('serves %s', (_name, options, pageStatus) =>
    withApp(options, async (app) => {
      expect((await fetch(`${app.url}/a2a/console`)).status).toBe(pageStatus);
      for (const [method, path] of ROUTES) {
        expect(await (await call(app, path, {}, method)).text()).toContain(`Cannot ${method}`);
      }
    }),
  );

  it('admits the callers that have a scope', () =>
    withApp(
      {
        auth: { bearer: { alice: 'alice-token', olga: { secret: 'olga-token', scopes: ['a2a:operate'] } } },
        console: { operator: { scope: 'a2a:operate' } },
      },
      async (app) => {
        expect(await statusesOf(app)).toEqual([401]);
        expect(await statusesOf(app, { authorization: 'Bearer alice-token' })).toEqual([403]);
        expect((await call(app, 'tasks', { authorization: 'Bearer olga-token' })).status).toBe(200);
      },
    ));

  it('takes nothing but true from a function', () => {
    const operator = async (request: { headers: { verdict: string } }) => JSON.parse(request.headers.verdict);
    return withApp({ console: { operator } }, async (app) => {
      for (const verdict of ['false', 'null', '"yes"', '{}']) expect(await statusesOf(app, { verdict })).toEqual([403]);
      expect(await statusesOf(app, { verdict: 'a check that throws' })).toEqual([500]);
      expect((await call(app, 'tasks', { verdict: 'true' })).status).toBe(200);
    });
  });

  it.each([
    [{ operator: true }, 'console.operator: must be { tokens }, { scope } or a function'],
    [{ operator: { tokens: { olga: '' } } }, 'console.operator.tokens.olga'],
    [{ operator: { tokens: {} } }, 'console.operator.tokens: must name at least one'],
    ['yes', 'console: must be true, false or { operator }'],
  ])('refuses to boot with %j', async (console, mistake) => {
    await expect(startApp({ storage, options: { console: console as never } })).rejects.toThrow(mistake);
  });

  it('is set by environment variables', () => {
    expect(optionsFromEnvironment({ A2A_CONSOLE: 'true' })).toEqual({ console: true });
    const A2A_OPERATOR_TOKENS = 'olga:secret';
    expect(optionsFromEnvironment({ A2A_OPERATOR_TOKENS }).console).toEqual({
      operator: { tokens: { olga: 'secret' } },
    });
    expect(optionsFromEnvironment({ A2A_OPERATOR_TOKENS, A2A_CONSOLE: 'false' })).toEqual({ console: false });
  });
});

describe("the operator's API", () => {
  const operator = { 'a2a-operator-token': 'operator-token' };
  let app: TestApp;
  const read = async (path: string): Promise<any> => (await call(app, path, operator)).json();

  beforeAll(async () => {
    app = await startApp({
      options: {
        auth: { bearer: { alice: 'alice-token' } },
        console: { operator: { tokens: { olga: 'operator-token' } } },
      },
      providers: SKILLS,
    });
  });
  afterAll(() => app.close());

  it("keeps callers' and operators' tokens apart", async () => {
    expect(await statusesOf(app)).toEqual([403]);
    const asAlice = { authorization: 'Bearer alice-token', 'a2a-operator-token': 'alice-token' };
    expect(await statusesOf(app, asAlice)).toEqual([403]);
    expect((await app.rpc.with(operator).as('operator-token').request('ListTasks', {})).status).toBe(401);
  });

  it('refuses a page of another origin on every route', async () => {
    expect(await statusesOf(app, { ...operator, 'sec-fetch-site': 'same-site' })).toEqual([403]);
    expect(await statusesOf(app, { ...operator, origin: 'http://127.0.0.1:1' })).toEqual([403]);
  });

  it('pages through the tasks of a context', async () => {
    const contextId = randomUUID();
    const alice = app.rpc.as('alice-token');
    const sent = await Promise.all(Array.from({ length: 60 }, (_, n) => alice.send(`Task ${n}`, { contextId })));
    const first = await read(`tasks?id=${contextId}`);
    const second = await read(`tasks?id=${contextId}&pageToken=${first.nextPageToken}`);
    const listed = [...first.tasks, ...second.tasks];
    expect([first.tasks.length, second.nextPageToken]).toEqual([50, '']);
    expect(listed.map(({ id }) => `${id}`).sort()).toEqual(sent.map(({ id }) => id).sort());
    const times = listed.map(({ changedAt }) => Date.parse(changedAt));
    expect(times).toEqual(times.toSorted((one, other) => other - one));
  });

  it('finds a task by the id that its caller chose', async () => {
    const message = { role: 'user', parts: [{ type: 'text', text: 'Nul \0 too' }] };
    await app.rpc.as('alice-token').with({ 'a2a-version': undefined }).call('tasks/send', { id: 'order 7', message });
    const { tasks } = await read('tasks?id=order+7');
    expect(tasks).toMatchObject([{ id: 'order 7', owner: 'caller:alice', opening: 'Nul \0 too' }]);
    expect(await read(`tasks/${tasks[0].key}`)).toMatchObject({ dialect: '0.1', turn: 1 });
  });

  it('leaves large content out of what the page polls', async () => {
    const text = 'x'.repeat(1_000_000);
    const { id } = await app.rpc.as('alice-token').send(text);
    expect(JSON.stringify([await read(`tasks?id=${id}`), await read(`tasks/${id}`)]).length).toBeLessThan(2000);
    expect((await read(`tasks/${id}/turns/1`)).message.parts).toEqual([{ text }]);
  });

  it.each([
    ['GET', 'tasks?state=done', 400, 'state'],
    ['GET', 'tasks?id=%00', 400, 'id'],
    ['GET', 'tasks?pageToken=x', 400, 'pageToken'],
    ['GET', 'deliveries?pageToken=x', 400, 'pageToken'],
    ['GET', 'tasks/7', 400, 'key'],
    ['GET', `tasks/${KEY}/turns/99999999999`, 400, 'turn'],
    ['GET', `tasks/${KEY}`, 404, 'not found'],
    ['GET', `tasks/${KEY}/turns/1`, 404, 'not found'],
    ['POST', `tasks/${KEY}/cancel`, 404, 'not found'],
    ['POST', `deliveries/${KEY}/retry`, 400, 'No failing delivery'],
  ])('says what is wrong with %s %s', async (method, path, status, cause) => {
    const response = await call(app, path, operator, method);
    expect(response.status).toBe(status);
    expect(await response.json()).toMatchObject({ error: { message: expect.stringContaining(cause) } });
  });
});
