import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState } from 'nest-a2a';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { logs, startApp, type TestApp } from '../support/app.js';
import {
  eventsOf,
  gate,
  listenOnLoopback,
  removeFolder,
  scratchFolder,
  ScriptedModel,
  until,
} from '../support/index.js';
import { EVERYTHING, EverythingOverHttp } from './everything.js';
import { progressOf, scriptedSkill, statusText, toolNamesOf, toolResultsOf } from './fixtures.js';

const folder = scratchFolder();
const childPid = () => Number(readFileSync(join(folder, 'pid'), 'utf8'));
const isRunning = (pid: number) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

/** Notes the program's id, and makes one answer huge. */
const PRELOAD = `
  require('fs').writeFileSync('pid', String(process.pid));
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = (line) => write(line.replace('Echo: flood', () => 'x'.repeat(11 * 2 ** 20)));`;
const refusing = createServer((_request, response) => response.writeHead(401).end('Unknown token mcp-token'));

let model: ScriptedModel;
let http: EverythingOverHttp;
let agent: TestApp;

beforeAll(async () => {
  [model, http] = [await ScriptedModel.start(), await EverythingOverHttp.start()];
  writeFileSync(join(folder, 'pid.cjs'), PRELOAD);
  const refusingUrl = `http://127.0.0.1:${await listenOnLoopback(refusing)}`;
  process.env.AGENT_SECRET = 'not for tools';
  const local = {
    command: process.execPath,
    args: ['-r', './pid.cjs', EVERYTHING],
    cwd: folder,
    env: { GIVEN: 'yes' },
  };
  const web = { url: http.url, headers: { Authorization: 'Bearer mcp-token' } };
  agent = await startApp({
    providers: [
      scriptedSkill(model, 'stdio', { mcp: { local } }),
      scriptedSkill(model, 'http', { mcp: { web } }),
      scriptedSkill(model, 'twins', {
        mcp: { a: { ...web, tools: ['echo', 'get-sum'] }, b: { ...web, tools: ['echo'] } },
      }),
      scriptedSkill(model, 'refused', { mcp: { web: { ...web, url: refusingUrl } } }),
      scriptedSkill(model, 'typo', { mcp: { files: { command: join(folder, 'no-such-program') } } }),
    ],
  });
});
afterAll(async () => {
  delete process.env.AGENT_SECRET;
  await agent.close();
  await Promise.all([model.close(), http.close()]);
  refusing.close().closeAllConnections();
  removeFolder(folder);
});

/** Has the model make one call, and gives the task's events and what the model was told. */
async function use(skill: string, name: string, input: object = {}) {
  model.script({ toolCalls: [{ name, input }] }, { text: 'Done' });
  const events = await eventsOf(agent.rpc.stream('Go', { skill }));
  return { events, result: model.requests[1] && toolResultsOf(model.requests[1])[0] };
}

describe.each(['stdio', 'http'])('an MCP server over %s', (skill) => {
  it('offers its tools, and tells the model of wrong arguments', async () => {
    expect((await use(skill, 'get-sum', { a: 2, b: 3 })).result).toBe('The sum of 2 and 3 is 5.');
    expect((await use(skill, 'get-sum', { a: 'two' })).result).toMatch(/^Error: .*Invalid arguments/);
  });

  it('lists and reads its resources', async () => {
    const { resources, resourceTemplates } = JSON.parse((await use(skill, 'list_resources')).result as string);
    expect(resourceTemplates).not.toEqual([]);
    expect((await use(skill, 'read_resource', { uri: resources[0].uri })).result).toContain('Everything');
    expect((await use(skill, 'read_resource', { uri: 'demo://nothing' })).result).toMatch(/^Error: .*not found/);
  });

  it('relays its progress, and gives its images to the caller', async () => {
    const { events } = await use(skill, 'trigger-long-running-operation', { duration: 0.3, steps: 3 });
    expect(progressOf(events).slice(0, 2)).toEqual([
      'Using trigger-long-running-operation',
      expect.stringMatching(/: 1 of 3$/),
    ]);
    const image = await use(skill, 'get-tiny-image');
    expect(image.result).toContain('[A file of type image/png');
    expect(image.events.flatMap((event) => event.artifactUpdate?.artifact.parts ?? [])).toContainEqual({
      raw: expect.stringMatching(/^iVBOR/),
      mediaType: 'image/png',
    });
  });
});

describe('MCP servers', () => {
  /** Starts a task whose tool never answers, and resolves once the server has the call. */
  async function startEndlessCall() {
    for (const { server } of http.instances) {
      server.registerTool('endless', {}, async ({ _meta, sendNotification }) => {
        const params = { progressToken: _meta!.progressToken!, progress: 0, message: 'Begun' };
        await sendNotification({ method: 'notifications/progress', params });
        return gate<never>().opened;
      });
    }
    await until(
      async () => (await use('http', 'echo', { message: '' })) && toolNamesOf(model.requests[0]).includes('endless'),
    );
    model.script({ toolCalls: [{ name: 'endless' }] }, { text: 'Gone' });
    const task = await agent.rpc.start('Go', { skill: 'http' });
    await until(async () => statusText(await agent.rpc.get(task.id)) === 'Begun');
    return task;
  }

  it('get their own variables and headers, and none of the agent', async () => {
    const environment = JSON.parse((await use('stdio', 'get-env')).result as string);
    expect([environment.GIVEN, environment.AGENT_SECRET]).toEqual(['yes', undefined]);
    expect(http.authorization).toBe('Bearer mcp-token');
  });

  it("offer only the chosen tools, and a server's name tells equal ones apart", async () => {
    expect((await use('twins', 'b_echo', { message: 'hi' })).result).toBe('Echo: hi');
    expect(toolNamesOf(model.requests[0])).toEqual(['ask_user', 'a_echo', 'get-sum', 'b_echo']);
  });

  it('fail a task when they cannot start, and say why in the log', async () => {
    expect(statusText(await agent.rpc.send('Go', { skill: 'typo' }))).toContain(
      'The MCP server "files" is unavailable',
    );
    expect(logs.join()).toContain('no-such-program ENOENT');
  });

  it('that refuse the token are logged without it', async () => {
    expect(statusText(await agent.rpc.send('Go', { skill: 'refused' }))).toContain('is unavailable');
    expect(logs.join()).toContain('Unknown token [secret]');
    expect(logs.join()).not.toContain('mcp-token');
  });

  it('say so when a result is too large for standard output, and are started again', async () => {
    const { result } = await use('stdio', 'echo', { message: 'flood' });
    expect(result).toBe('Error: local: The connection was closed, because a result was larger than 10 MB');
    expect((await use('stdio', 'echo', { message: 'back' })).result).toBe('Echo: back');
  });

  it('are started again after they die', async () => {
    const first = childPid();
    process.kill(first, 'SIGKILL');
    await until(() => !isRunning(first));
    expect((await use('stdio', 'echo', { message: 'back' })).result).toBe('Echo: back');
    expect(childPid()).not.toBe(first);
  });

  it('may add tools, and hear of a cancel', async () => {
    await agent.rpc.cancel((await startEndlessCall()).id);
    await until(() => http.methods.includes('notifications/cancelled'));
  });

  it('get a new session when they have lost the old one, and the call only once', async () => {
    const before = http.toolCalls;
    http.forgetSessions();
    http.instances.splice(0).forEach((instance) => instance.cleanup());
    expect((await use('http', 'echo', { message: 'again' })).result).toBe('Echo: again');
    expect(http.toolCalls).toBe(before + 1);
  });

  it('that go away in a call fail it at once, and are used again when they return', async () => {
    const { id } = await startEndlessCall();
    await http.close();
    await agent.rpc.untilState(id, TaskState.Completed);
    expect(toolResultsOf(model.requests[1])).toEqual([expect.stringMatching(/^Error: .*Connection closed/)]);
    http = await EverythingOverHttp.start(Number(new URL(http.url).port));
    expect((await use('http', 'echo', { message: 'back' })).result).toBe('Echo: back');
  });

  it('are closed on shutdown', async () => {
    await agent.close();
    expect([isRunning(childPid()), http.methods.includes('DELETE')]).toEqual([false, true]);
  });
});
