import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { A2aClient, replyText } from 'nest-a2a/client';
import { createStorage, message, outputOf, Program, RpcCaller, type TestStorage } from '../support/index.js';
import { tokenFor } from './existing-service/app-auth.js';

describe.each(['express', 'fastify'] as const)('a service with every habit at once, on %s', (adapter) => {
  let storage: TestStorage;
  let host: Program;
  let stranger: RpcCaller;
  let ann: RpcCaller;
  let annToken: string;
  const call = (path: string, body?: unknown, headers: object = { authorization: `Bearer ${annToken}` }) =>
    fetch(host.url + path, {
      method: body ? 'POST' : 'GET',
      headers: { ...(body ? { 'content-type': 'application/json' } : {}), ...headers },
      body: JSON.stringify(body),
    });

  beforeAll(async () => {
    storage = await createStorage();
    host = await Program.spawn('dist/test/examples/existing-service/habitual-service.js', {
      ...storage.env,
      PROBE_ADAPTER: adapter,
    });
    await host.ready(async () => (await call('/api/v1/notes')).ok);
    annToken = await tokenFor({ userId: 7, username: 'ann@staff' });
    stranger = new RpcCaller(`${host.url}/api/a2a`);
    ann = stranger.as(annToken);
  });
  afterAll(async () => {
    await host.kill();
    await storage.remove();
  });

  it('serves the card at the origin without credentials, and its URL is true', async () => {
    const card: any = await (await call('/.well-known/agent-card.json', undefined, {})).json();
    expect(card.url).toBe(`${host.url}/api/a2a`);
    expect((await call('/.well-known/jwks.json', undefined, {})).status).toBe(200);
    expect(replyText(await new A2aClient({ url: host.url, auth: { bearer: annToken } }).send('hi'))).toBe('hi');
  });

  it('answers in JSON-RPC and REST, unwrapped and unvalidated by the host', async () => {
    expect(Object.keys(await ann.reply('SendMessage', message('hi')))).toEqual(['jsonrpc', 'id', 'result']);
    expect(await ann.refusal('GetTask', { id: 'none' })).toMatchObject({ code: -32001 });
    const { task }: any = await (await call('/api/a2a/message:send', message('hi'))).json();
    expect(await (await call(`/api/a2a/tasks/${task.id}`)).json()).toEqual(task);
  });

  it("says the global guard's refusal in each binding's form", async () => {
    const response = await stranger.post('{"jsonrpc":"2.0","id":5,"method":"GetTask"}');
    expect([response.status, await response.json()]).toMatchObject([401, { jsonrpc: '2.0', id: 5, error: {} }]);
    const rest = await call('/api/a2a/tasks', undefined, {});
    expect([rest.status, await rest.json()]).toMatchObject([401, { error: { status: 'UNAUTHENTICATED' } }]);
  });

  it("keeps Passport's users apart, and shows them to a skill's guard and on a worker", async () => {
    const task = await ann.send('2041', { skill: 'refund' });
    expect(outputOf(task)).toBe('ann@staff refunded 2041');
    const bo = stranger.as(await tokenFor({ userId: 8, username: 'bo' }));
    expect(await bo.refusal('GetTask', { id: task.id })).toMatchObject({ code: -32001 });
    expect((await bo.request('SendMessage', message('2041', { skill: 'refund' }))).status).toBe(403);
  });

  it.each([
    ['greedy', 'echo'],
    ['modest', 'limited'],
  ])('throttles %s on the skill %s', async (username, skill) => {
    const caller = stranger.as(await tokenFor({ userId: 9, username }));
    await caller.send('hi', { skill });
    const response = await caller.request('SendMessage', message('hi', { skill }));
    expect([response.status, await response.json()]).toMatchObject([429, { jsonrpc: '2.0', error: {} }]);
    expect(Number(response.headers.get('retry-after'))).toBeGreaterThan(1);
  });

  it('streams each chunk as it comes, with the headers of helmet and CORS', async () => {
    const browser = ann.with({ 'accept-encoding': 'gzip', origin: 'https://shop.example' });
    const response = await browser.request('SendStreamingMessage', message('go on', { skill: 'slow' }));
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'access-control-allow-origin': 'https://shop.example',
      'x-content-type-options': 'nosniff',
    });
    let text = '';
    for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) {
      if ((text += chunk).includes('"first"')) await ann.send('go on');
    }
    expect(text).toMatch(/"second"[^]*TASK_STATE_COMPLETED/);
  });

  it('varies the card by both origin and version', async () => {
    const { headers } = await call('/.well-known/agent-card.json', undefined, { origin: 'https://shop.example' });
    expect(headers.get('vary')!.split(', ')).toEqual(expect.arrayContaining(['Origin', 'A2A-Version']));
  });

  it('lets notifications reach the listener', async () => {
    const statusUpdate = { taskId: 't', contextId: 'c', status: { state: 'TASK_STATE_COMPLETED' } };
    const large = { statusUpdate: { ...statusUpdate, metadata: { padding: 'x'.repeat(2_000_000) } } };
    const headers = { 'x-a2a-notification-token': 'token', 'content-type': 'application/a2a+json' };
    expect((await call('/notify', large, headers)).status).toBe(204);
  });

  it("leaves the host's routes and its OpenAPI document as they were", async () => {
    const list = await call('/api/v1/notes', undefined, { 'accept-encoding': 'gzip' });
    expect([list.headers.get('content-encoding'), await list.json()]).toEqual(['gzip', { data: ['x'.repeat(5000)] }]);
    expect(await (await call('/api/v1/notes', { text: 'a' })).json()).toEqual({ data: { text: 'a' } });
    expect(await (await call('/api/v1/notes', { text: 'a', more: 1 })).json()).toEqual({ oops: 400 });
    expect(await (await call('/api/v1/notes', { text: 'a' }, {})).json()).toEqual({ oops: 401 });
    expect(await (await call('/api/none')).json()).toEqual({ oops: 404 });
    const document: any = await (await call('/docs-json')).json();
    expect(Object.keys(document.paths)).toEqual(['/api/v1/notes']);
  });

  it('has logged no warning or error', () => expect(host.output).toBe(''));
});
