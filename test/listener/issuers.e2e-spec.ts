import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { NotificationVerifier, type A2aListenerOptions } from 'nest-a2a/listener';
import { request } from 'node:http';
import { notifying, Receivers } from '../server/webhooks/receiver.js';
import { skill, startApp, type TestApp } from '../support/app.js';
import { LOOPBACK, message } from '../support/index.js';

const token = 'shared-token';
const receivers = new Receivers();
let [first, second]: TestApp[] = [];

beforeAll(async () => {
  const providers = [skill('echo', (text) => text), skill('echo', (text) => text, { agent: 'sibling' })];
  const agents = [{ id: 'sibling', name: 'Sibling', description: 'Shares its keys' }];
  const start = () => startApp({ providers, options: { agents, push: { allowHosts: [LOOPBACK] } } });
  [first, second] = [await start(), await start()];
});
afterAll(() => Promise.all([first.close(), second.close(), receivers.close()]));

/** Whom a listener takes a notification to be from, when its task's caller sent the given Host. */
async function senderSeen(endpoint: string, host: string, agents: A2aListenerOptions['agents']) {
  const webhook = await receivers.start();
  const params = message('hi', notifying(webhook, { token }));
  request(endpoint, { method: 'POST', headers: { host, 'content-type': 'application/json' }, agent: false })
    .on('response', (response) => response.resume())
    .end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'SendMessage', params }));
  const { headers, body } = await webhook.received(({ body }) => body.includes('COMPLETED'));
  const verifier = new NotificationVerifier({ url: webhook.url, path: '/', agents });
  return (await verifier.verify({ headers, body: Buffer.from(body) })).agent;
}

describe('the issuer of an agent without publicUrl', () => {
  it('is known to a listener whichever name the caller used', async () => {
    expect(await senderSeen(first.rpc.url, 'other.test', { first: { url: first.url, token } })).toBe('first');
    const jwksUrl = `${first.url}/.well-known/jwks.json`;
    expect(await senderSeen(first.rpc.url, 'other.test', { byKeys: { jwksUrl, token } })).toBe('byKeys');
  });

  it('cannot be made that of an agent with the same keys', async () => {
    const url = `${first.rpc.url}/sibling`;
    const agents = { sibling: { url, token } };
    expect(await senderSeen(url, 'other.test', agents)).toBe('sibling');
    await expect(senderSeen(first.rpc.url, `${url.slice('http://'.length)}?`, agents)).rejects.toThrow('not a trusted');
  });

  it('is told by its keys from that of an agent with the same id', async () => {
    const agents = { first: { url: first.url, token }, second: { url: second.url, token } };
    expect(await senderSeen(first.rpc.url, 'other.test', agents)).toBe('first');
    expect(await senderSeen(second.rpc.url, 'other.test', agents)).toBe('second');
  });
});
