import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { Child, createStorage, Program, SAMPLE_AGENT, until, type TestStorage } from '../../support/index.js';

async function statusOf(url: string, headers: Record<string, string> = {}) {
  const [response] = (await once(get(url, { headers, agent: false }), 'response')) as [IncomingMessage];
  return response.resume().statusCode;
}

describe('the console of a built program', () => {
  let storage: TestStorage;
  let program: Child;
  beforeEach(async () => void (storage = await createStorage()));
  afterEach(async () => {
    await program.kill();
    await storage.remove();
  });

  it("lets the sample agent's one user operate it, but only under a loopback name", async () => {
    const { url } = (program = await Program.start(SAMPLE_AGENT, storage.env));
    await until(() => program.output.includes(`${url}/console`));
    expect(await statusOf(`${url}/console`)).toBe(200);
    expect(await statusOf(`${url}/console/api/tasks`)).toBe(200);
    expect(await statusOf(`${url}/console/api/tasks`, { host: 'rebound.test' })).toBe(403);
  });

  it('has no operator in a sample agent that tells its callers apart', async () => {
    const { url } = (program = await Program.start(SAMPLE_AGENT, { ...storage.env, A2A_TOKENS: 'alice:token' }));
    expect(await statusOf(`${url}/console`)).toBe(200);
    expect(await statusOf(`${url}/console/api/tasks`, { authorization: 'Bearer token' })).toBe(404);
  });

  it("is switched on by the standalone server's file", async () => {
    const serve = [
      'dist/apps/cli/src/main.js',
      'serve',
      '--config',
      'test/server/console/standalone.yaml',
      '--port',
      '0',
    ];
    program = new Child(process.execPath, serve, { env: { ...storage.env, NO_COLOR: '1', OLGA_TOKEN: 'olga-token' } });
    const [, url] = await until(() => /Console: (\S+)/.exec(program.output));
    expect(await statusOf(url)).toBe(200);
    expect(await statusOf(`${url}/api/workers`)).toBe(403);
    expect(await statusOf(`${url}/api/workers`, { 'a2a-operator-token': 'olga-token' })).toBe(200);
  });
});
