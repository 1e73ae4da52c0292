import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { A2aModuleOptions } from 'nest-a2a';
import { request } from 'node:http';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { message } from '../../support/index.js';

const SITE = { host: 'site.test:3000' };
const PAGE = { ...SITE, origin: 'http://site.test:3000' };
const UPGRADE = {
  connection: 'upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
};

function agentWith(options: Partial<A2aModuleOptions>) {
  let agent: TestApp;
  beforeAll(async () => void (agent = await startApp({ options, providers: [skill('echo', (text) => text)] })));
  afterAll(() => agent.close());

  const statusOf = (path: string, headers: object, body?: object) =>
    new Promise((resolve, reject) => {
      const all = { 'content-type': 'application/json', 'a2a-version': '1.0', ...headers };
      request(agent.rpc.url + path, { method: body ? 'POST' : 'GET', headers: all, agent: false })
        .on('response', (response) => resolve(response.resume().statusCode))
        .on('upgrade', (response, socket) => (socket.destroy(), resolve(response.statusCode)))
        .on('error', reject)
        .end(JSON.stringify(body));
    });
  const sends = async (headers: object) => [
    await statusOf('', headers, { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: message('hi') }),
    await statusOf('/message:send', headers, message('hi')),
    await statusOf('/ws', { ...headers, ...UPGRADE }),
  ];
  return { statusOf, sends };
}

describe('an anonymous agent', () => {
  const { statusOf, sends } = agentWith({ console: { operator: () => true } });

  it.each([PAGE, { ...SITE, origin: 'null' }, { ...PAGE, 'x-forwarded-host': 'localhost' }])(
    "refuses a page under a site's name: %j",
    async (headers) => expect(await sends(headers)).toEqual([403, 403, 403]),
  );

  it.each(['localhost:3000', 'app.localhost', '127.0.0.1:3000', '[::1]:3000', 'agent:3000'])(
    'serves a page at %s',
    async (host) => expect(await sends({ host, origin: `http://${host}` })).toEqual([200, 200, 101]),
  );

  it('serves clients, and pages over TLS, whose proxy passes its own name on', async () => {
    expect(await sends(SITE)).toEqual([200, 200, 101]);
    expect(await sends({ ...SITE, origin: 'https://site.test:3000' })).toEqual([200, 200, 101]);
    expect(await statusOf('/tasks', SITE)).toBe(200);
  });

  it("shows an operator's view only under a name that it knows", async () => {
    expect([await statusOf('/console/api/tasks', {}), await statusOf('/console/api/tasks', SITE)]).toEqual([200, 403]);
  });
});

describe('an agent with a single user', () => {
  const { statusOf, sends } = agentWith({ singleUser: true, publicUrl: 'http://agent.test/a2a' });

  it("lists its tasks under the name in publicUrl, and not under a site's", async () => {
    expect([await statusOf('/tasks', { host: 'agent.test' }), await statusOf('/tasks', SITE)]).toEqual([200, 403]);
  });

  it('serves pages under the name in publicUrl, and clients under any', async () => {
    expect(await sends({ host: 'agent.test', origin: 'http://agent.test' })).toEqual([200, 200, 101]);
    expect(await sends(SITE)).toEqual([200, 200, 101]);
  });
});

describe('an agent with credentials', () => {
  const { sends } = agentWith({ auth: { bearer: { first: 'a' } } });

  it('serves whoever has them under any name', async () => {
    expect(await sends({ ...PAGE, authorization: 'Bearer a' })).toEqual([200, 200, 101]);
  });
});
