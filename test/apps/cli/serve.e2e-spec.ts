import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { TaskState } from 'nest-a2a';
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { EVERYTHING, EverythingOverHttp } from '../../ai/everything.js';
import { linesOf, toolNamesOf, toolResultsOf } from '../../ai/fixtures.js';
import {
  createDatabase,
  createStorage,
  freePort,
  gate,
  hasPostgres,
  removeFolder,
  RpcCaller,
  scratchFolder,
  ScriptedModel,
  type Environment,
  type TestStorage,
} from '../../support/index.js';
import { Cli } from './cli.js';

vi.setConfig({ testTimeout: 300_000 });

const folder = scratchFolder();
const running: Cli[] = [];
let model: ScriptedModel;
let storage: TestStorage;

function write(name: string, content: string, mode?: number): string {
  writeFileSync(join(folder, name), content, { mode });
  return join(folder, name);
}

async function serve(args: string[], env: Environment = {}) {
  const server = await Cli.serve(args, { cwd: folder, env: { ...storage.env, OLLAMA_URL: model.ollamaUrl, ...env } });
  running.push(server);
  return server;
}

const send = async (url: string, ...args: string[]) => (await Cli.run(['send', '--url', url, ...args])).stdout;

beforeAll(async () => void ([model, storage] = await Promise.all([ScriptedModel.start(), createStorage()])));
afterEach(() => Promise.all(running.splice(0).map((server) => server.signal('SIGTERM'))));
afterAll(async () => {
  await Promise.all([model.close(), storage.remove()]);
  removeFolder(folder);
});

describe('serve', () => {
  it('is an echo agent on loopback without a config, with health routes', async () => {
    const { url } = await serve([]);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect(await send(url, 'hello')).toBe('hello\n');
    const checks = await Promise.all(
      ['live', 'ready'].map(async (name) => (await fetch(`${url}/health/${name}`)).json()),
    );
    expect(checks).toMatchObject([{ status: 'ok' }, { status: 'ok', details: { database: { status: 'up' } } }]);
  });

  it('serves metrics at the path that the file gives', async () => {
    const config = { auth: 'anonymous', metrics: { path: '/stats' }, agents: { e: { description: 'E', echo: true } } };
    const { url } = await serve(['--config', write('metrics.json', JSON.stringify(config))]);
    expect(await (await fetch(`${url}/stats`)).text()).toMatch(/process_cpu[^]*a2a_running_tasks/);
  });

  it('runs the researcher example: a chat with a model that uses an MCP program', async () => {
    mkdirSync(join(folder, 'bin'));
    // Stands in for the download, with the same package as it is installed here.
    write('bin/npx', `#!/bin/sh\nexec "${process.execPath}" "${EVERYTHING}"`, 0o755);
    const PATH = join(folder, 'bin') + delimiter + process.env.PATH;
    const { url } = await serve(['--config', resolve('examples/researcher.yaml')], { PATH });
    const calls = [
      { name: 'get-sum', input: { a: 2, b: 3 } },
      { name: 'ask_user', input: { question: 'In words?' } },
    ];
    model.script({ toolCalls: calls }, { text: 'It is five' }, { text: 'You are welcome' });
    const chat = await Cli.run(['chat', '--url', url], { input: 'Add 2 and 3\nYes\nThanks\n' });
    expect(chat).toMatchObject({ code: 0, stdout: 'In words?\nIt is five\nYou are welcome\n' });
    expect(chat.stderr).toContain('[working] Using get-sum');
    expect(toolNamesOf(model.requests[0])).toEqual(['ask_user', 'get-sum', 'list_resources', 'read_resource']);
    expect(toolResultsOf(model.requests[1])).toEqual(['The sum of 2 and 3 is 5.', 'Yes']);
    expect(linesOf(model.requests[2]).slice(-3)).toEqual(['user: Yes', 'assistant: It is five', 'user: Thanks']);
  });

  it('runs the chef example: a router, and a recipe as data', async () => {
    const { url } = await serve(['--config', resolve('examples/chef.yaml')]);
    const recipe = { title: 'Toast', ingredients: ['bread'], steps: ['Toast it'] };
    model.script({ text: '{"skill":"recipe"}' }, { text: '{"title":"Toast"}' }, { text: JSON.stringify(recipe) });
    expect(JSON.parse(await send(url, 'Toast, please'))).toEqual(recipe);
  });

  it("runs several agents, from models and from the user's own modules and packages", async () => {
    mkdirSync(join(folder, 'node_modules/shouting'), { recursive: true });
    symlinkSync(resolve('.'), join(folder, 'node_modules/nest-a2a'));
    write('node_modules/shouting/package.json', '{ "type": "module", "exports": { "import": "./skills.js" } }');
    write(
      'node_modules/shouting/skills.js',
      `import { AgentSkill } from 'nest-a2a';
       export class Skills { shout(text) { return text.toUpperCase(); } }
       AgentSkill({ id: 'shout', description: 'Shouts' })(Skills.prototype, 'shout', { value: Skills.prototype.shout });`,
    );
    const config = write(
      'several.yaml',
      `server: { host: 127.0.0.1, port: 8000 }
auth: { bearer: { ann: \${ANN_TOKEN} } }
limits: { parts: 1 }
defaultAgent: pirate
agents:
  shouter: { description: Shouts, module: shouting }
  pirate:
    description: Talks like a pirate
    instructions: Answer as a pirate would.
    model: { provider: openai-compatible, baseUrl: "${model.baseUrl}", name: llama3 }
  counter: { description: Counts, module: ${resolve('examples/word-count.js')} }
  shop: { description: Sells, module: ${resolve('dist/test/ai/shop.module.js')} }
`,
    );
    const { url } = await serve(['-c', config], { ANN_TOKEN: '12345' });
    const as = (path: string) => new RpcCaller(url + path).as('12345');
    const partsFrom = async (path: string) => (await as(path).send('two words')).artifacts![0].parts;
    model.script({ text: 'Arr' }, { toolCalls: [{ name: 'findOrder', input: { id: 'A-1' } }] }, { text: 'Shipped' });
    expect(await partsFrom('/')).toEqual([{ text: 'Arr' }]);
    expect(await partsFrom('/shop')).toEqual([{ text: 'Shipped' }]);
    expect(await partsFrom('/shouter')).toEqual([{ text: 'TWO WORDS' }]);
    expect(await partsFrom('/counter')).toEqual([{ data: { words: 2 } }]);
    await expect(as('/').send([{ text: 'a' }, { text: 'b' }])).rejects.toThrow('parts');
    expect((await new RpcCaller(url).request('GetTask', { id: 'a' })).status).toBe(401);
  });

  it('reports mistakes with file, line and key before anything starts', async () => {
    write('wrong.yaml', 'auth: anonymous\nagents:\n  a:\n    description: A\n    echo: true\n    instuctions: Hi\n');
    expect(await Cli.run(['serve', '--port', '0', '-c', 'wrong.yaml'], { cwd: folder })).toEqual({
      code: 2,
      stdout: '',
      stderr: 'Error: The config has mistakes:\n  wrong.yaml:6: agents.a.instuctions: is not a known option\n',
    });
    expect(existsSync(join(folder, '.a2a'))).toBe(false);
  });

  it('names every missing package in one command, while calls need none of them', async () => {
    const root = join(folder, 'bare');
    const absent = ['ai', '@ai-sdk', '@modelcontextprotocol', '@nestjs'];
    for (const path of ['package.json', 'dist/libs', 'dist/apps/cli'])
      cpSync(path, join(root, path), { recursive: true });
    mkdirSync(join(root, 'node_modules/@nestjs'), { recursive: true });
    const install = (name: string) => symlinkSync(resolve('node_modules', name), join(root, 'node_modules', name));
    for (const name of readdirSync('node_modules')) if (!absent.includes(name)) install(name);
    const options = { cwd: root, binary: 'dist/apps/cli/src/main.js', env: { OLLAMA_URL: model.ollamaUrl } };
    const nowhere = ['--url', `127.0.0.1:${await freePort()}`];
    const withoutNest = [['card', ...nowhere], ['list', ...nowhere], ['migrate']].map((args) => Cli.run(args, options));
    expect((await Promise.all(withoutNest)).map(({ stderr }) => stderr)).toEqual([
      expect.stringContaining('ECONNREFUSED'),
      expect.stringContaining('ECONNREFUSED'),
      expect.stringContaining('npm install "@nestjs/common@'),
    ]);

    ['@nestjs/common', '@nestjs/core'].forEach(install);
    const { code, stderr } = await Cli.run(
      ['serve', '--port', '0', '-c', resolve('examples/researcher.yaml')],
      options,
    );
    expect([code, /npm install .*/.exec(stderr)?.[0].match(/(?<=")@?[^@" ]+(?=@)/g)]).toEqual([
      2,
      ['@nestjs/platform-express', 'ai', '@ai-sdk/openai-compatible', '@modelcontextprotocol/sdk'],
    ]);

    writeFileSync(
      join(root, 'library.js'),
      `import { llmRouter } from 'nest-a2a/ai';
       llmRouter({ model: { provider: 'ollama', name: 'any', baseUrl: process.env.OLLAMA_URL } });`,
    );
    expect((await Cli.run([], { ...options, binary: 'library.js' })).stderr).toContain('Run: npm install ai@6');
  });
});

(hasPostgres ? describe : describe.skip)('on Postgres', () => {
  it('migrates as a step of its own, and after kill -9 repeats no finished model call or tool call', async () => {
    const [database, mcp] = await Promise.all([createDatabase(), EverythingOverHttp.start()]);
    const agent = { description: 'Adds', model: model.options, durable: true, mcp: { web: { url: mcp.url } } };
    const config = write(
      'durable.json',
      JSON.stringify({ auth: 'anonymous', database: { migrate: false }, agents: { agent } }),
    );
    try {
      expect((await Cli.run(['migrate', '--database', database.url])).stdout).toMatch(/^Ran /);
      const [api, worker] = await Promise.all(
        ['api', 'worker'].map((role) => serve(['-c', config, '--role', role], database.env)),
      );
      const sum = { text: 'Adding.', toolCalls: [{ name: 'get-sum', input: { a: 2, b: 3 } }] };
      model.script(sum, { text: 'It is ', hold: gate().opened }, { text: 'It is five' });
      const sending = new Cli(['send', '--url', api.url, 'Add']);
      await sending.shows(/It is /);
      await worker.signal('SIGKILL');
      await serve(['-c', config, '--role', 'worker'], database.env);

      const { stdout, stderr } = await sending.ended;
      expect(stdout).toBe('Adding.\n\nIt is five\n');
      expect([model.requests.length, mcp.toolCalls]).toEqual([3, 1]);
      expect(await new RpcCaller(api.url).get(/task (\S+),/.exec(stderr)![1])).toMatchObject({
        status: { state: TaskState.Completed },
        artifacts: [{ parts: [{ text: 'Adding.\n\nIt is five' }] }],
        metadata: { usage: { inputTokens: 20 } },
      });
    } finally {
      await Promise.all(running.splice(0).map((server) => server.signal('SIGTERM')));
      await Promise.all([database.remove(), mcp.close()]);
    }
  });
});
