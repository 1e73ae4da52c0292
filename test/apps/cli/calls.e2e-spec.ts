import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { file, parts, SkillError, TaskState, type TaskContext } from 'nest-a2a';
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { OFFICIAL_AGENTS } from '../../client/fixtures.js';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { freePort, gate, listenOnLoopback, Program, removeFolder, scratchFolder } from '../../support/index.js';
import { BINARY, Cli } from './cli.js';

const folder = scratchFolder();
let release = gate();
let agent: TestApp;

const options = () => ({ cwd: folder, env: { A2A_URL: agent.url, A2A_TOKEN: 'ann-token' } });
const run = (...args: string[]) => Cli.run(args, options());
const json = async (...args: string[]) => JSON.parse((await run(...args, '--json')).stdout);
const ann = () => agent.rpc.as('ann-token');

async function* slow(_text: string, task: TaskContext) {
  await task.progress('Warming up');
  yield 'first ';
  await release.opened;
  yield 'second';
}

beforeAll(async () => {
  const named = (filename: string) => file(Buffer.from('bytes'), { filename, mediaType: 'image/png' });
  agent = await startApp({
    options: { auth: { bearer: { ann: 'ann-token' } }, push: { allowHosts: ['127.0.0.1'] } },
    providers: [
      skill('echo', (_text, task) => parts(...task.message.parts), { default: true }),
      skill('slow', slow),
      skill('fail', () => Promise.reject(new SkillError('Out of ink'))),
      skill('ask', (text, task) => {
        if (text === 'hold') return slow(text, task);
        return task.answer ? `${text} in ${task.answer.text}` : task.inputRequired('Which colour?');
      }),
      skill('count', async (_text, task) => `${(await task.conversation()).length} earlier`),
      skill('files', () => parts(...['../up.txt', join(folder, 'root.txt'), 'link.txt', '..'].map(named))),
      skill(
        'hostile',
        async function* (_text, task) {
          await task.progress('\x1b]0;title\x07');
          yield* ['a\x1b', '[2Jb\x9b\rc'];
        },
        { description: 'Clears \x1b[2J the screen' },
      ),
    ],
  });
});
afterAll(async () => {
  await agent.close();
  removeFolder(folder);
});

describe('send', () => {
  it('streams the answer to standard output, and progress to standard error', async () => {
    release = gate();
    const send = new Cli(['send', '--skill', 'slow', 'go'], options());
    await send.shows(/first /);
    release.open();
    expect(await send.ended).toEqual({
      code: 0,
      stdout: 'first second\n',
      stderr: expect.stringMatching(/^\[working\] Warming up\n\[completed\] task \S+, context \S+\n$/),
    });
  });

  it('takes words, standard input, data and files', async () => {
    writeFileSync(join(folder, 'notes.csv'), 'a,b');
    writeFileSync(join(folder, 'data.json'), Buffer.from('\ufeff{"né": 1}\r\n', 'utf16le'));
    const args = [
      'send',
      'sum',
      'up',
      '-',
      '-d',
      '[1]',
      '-d',
      '@data.json',
      '-f',
      'notes.csv',
      '-f',
      `${agent.url}/a.png`,
    ];
    const { stdout } = await Cli.run([...args, '--metadata', '{"k":1}', '--json'], { ...options(), input: 'piped\n' });
    expect(JSON.parse(stdout).history[0]).toMatchObject({
      metadata: { k: 1 },
      parts: [
        { text: 'sum up' },
        { text: 'piped' },
        { data: [1] },
        { data: { né: 1 } },
        { raw: 'YSxi', filename: 'notes.csv', mediaType: 'text/csv' },
        { url: `${agent.url}/a.png`, mediaType: 'image/png' },
      ],
    });
    expect(await Cli.run(['send', '-q'], { ...options(), input: 'alone' })).toEqual({
      code: 0,
      stdout: 'alone\n',
      stderr: '',
    });
  });

  it('stops at a question, which --task answers', async () => {
    const asked = await run('send', '-s', 'ask', 'a boat');
    expect([asked.code, asked.stdout]).toEqual([3, 'Which colour?\n']);
    const answered = await run('send', '--task', /--task (\S+)/.exec(asked.stderr)![1], '--history', '2', 'red');
    expect([answered.code, answered.stdout]).toEqual([0, 'a boat in red\n']);
    expect(answered.stderr).toMatch(/^agent: Which colour\?\nuser: red\n/);
  });

  it.each([
    [['-s', 'fail', 'go'], 1, 'The task failed: Out of ink'],
    [[], 2, 'nothing to send'],
    [['-d', '{oops'], 2, '--data is not JSON'],
    [['-f', 'missing.txt'], 2, 'Cannot read missing.txt: no such file'],
    [['--history', 'all', 'go'], 2, 'whole number'],
    [['--token', 'wrong', 'go'], 5, 'Error: '],
    [['-s', 'dance', 'go'], 5, 'The skills are: echo'],
  ])('tells by its exit code what went wrong (%j)', async (args, code, message) => {
    expect(await run('send', ...args)).toEqual({ code, stdout: '', stderr: expect.stringContaining(message) });
  });

  it('exits with 4 when the agent cannot be reached', async () => {
    const outcome = await run('send', '--url', `127.0.0.1:${await freePort()}`, 'go');
    expect(outcome).toMatchObject({ code: 4, stderr: expect.stringContaining('ECONNREFUSED') });
  });

  it('keeps returned files inside the folder, and overwrites nothing', async () => {
    mkdirSync(join(folder, 'out'));
    symlinkSync(join(folder, 'target.txt'), join(folder, 'out/link.txt'));
    await run('send', '-s', 'files', '--save', 'out', 'go');
    expect(readdirSync(join(folder, 'out')).sort()).toEqual([
      'file.png',
      'link-2.txt',
      'link.txt',
      'root.txt',
      'up.txt',
    ]);
    expect(readFileSync(join(folder, 'out/up.txt'), 'utf8')).toBe('bytes');
    expect(['up.txt', 'root.txt', 'target.txt'].filter((name) => existsSync(join(folder, name)))).toEqual([]);
  });

  it('says how to get the files again when they cannot be saved', async () => {
    writeFileSync(join(folder, 'taken'), '');
    expect(await run('send', '-q', '-s', 'files', '--save', 'taken', 'go')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/A file was not saved.*\nGet it with: nest-a2a get \S+ --save/),
    });
  });

  it('fails when its output cannot be written', () => {
    const readOnly = openSync(BINARY, 'r');
    const { status, stderr } = spawnSync(process.execPath, [BINARY, 'schema'], { stdio: ['ignore', readOnly, 'pipe'] });
    closeSync(readOnly);
    expect([status, String(stderr)]).toEqual([1, expect.stringMatching(/^Error: EBADF/)]);
  });

  it("lets none of an agent's text drive the terminal, and keeps it exact in JSON", async () => {
    const send = ['send', '-s', 'hostile', 'go'];
    const [plain, exact, card] = await Promise.all([run(...send), run(...send, '--json'), run('card')]);
    expect(plain.stdout).toBe('a\\u001b[2Jb\\u009bc\n');
    expect(JSON.parse(exact.stdout).artifacts[0].parts[0].text).toBe('a\x1b[2Jb\x9b\rc');
    expect(card.stdout).toMatch(/hostile +Clears \\u001b\[2J/);
    expect(plain.stderr + exact.stdout + card.stdout).not.toMatch(/[^\P{Cc}\n]/u);
  });
});

describe('card', () => {
  it('follows a redirect, presents credentials when asked, and exits with 4 where there is no card', async () => {
    const location = `${agent.url}/.well-known/agent-card.json`;
    const card = await (await fetch(location)).text();
    const front = createServer(({ url, headers }, response) => {
      if (url!.startsWith('/moved')) response.writeHead(301, { location }).end();
      else if (url!.startsWith('/private')) response.writeHead(headers.authorization ? 200 : 401).end(card);
      else response.writeHead(404).end();
    });
    const origin = `http://127.0.0.1:${await listenOnLoopback(front)}`;
    const outcomes = await Promise.all(
      ['moved', 'private', 'none'].map((path) => run('card', '--json', '-u', `${origin}/${path}`)),
    );
    front.close();
    expect(outcomes.map(({ code, stdout }) => (code === 0 ? JSON.parse(stdout).name : code))).toEqual([
      'Test',
      'Test',
      4,
    ]);
  });
});

describe('chat', () => {
  it('stays in one context until /new', async () => {
    const { stdout } = await Cli.run(['chat', '-s', 'count'], { ...options(), input: 'a\r\n\nb\n/new\nc\n/exit\nd\n' });
    expect(stdout).toBe('0 earlier\n1 earlier\n0 earlier\n');
  });

  it('ends with a command that goes on with the same agent and skill', async () => {
    const args = ['chat', '--url', agent.url, '--skill', 'count'];
    const { stderr } = await Cli.run(args, { env: { A2A_TOKEN: 'ann-token' }, input: 'a\n' });
    expect(stderr).toContain(`Go on with: nest-a2a ${args.join(' ')} --context `);
  });

  it('answers questions, and goes on after Ctrl-C has canceled a task', async () => {
    release = gate();
    const contextId = randomUUID();
    const chat = new Cli(['chat', '-s', 'ask', '--context', contextId], options());
    chat.type('hold');
    await chat.shows(/first /);
    void chat.signal('SIGINT');
    await chat.shows(/The task was canceled/);
    expect(await chat.endInput('a boat\nred\n')).toMatchObject({
      code: 0,
      stdout: 'first \nWhich colour?\na boat in red\n',
    });
    const states = (await json('list', '--context', contextId)).map((task: any) => task.status.state);
    expect(states).toEqual([TaskState.Completed, TaskState.Canceled]);
  });
});

describe('the commands for a task', () => {
  it('get, list and follow one that was not waited for', async () => {
    release = gate();
    const id = (await run('send', '-s', 'slow', '--no-wait', 'go')).stdout.trim();
    const [text, events] = [new Cli(['subscribe', id], options()), new Cli(['subscribe', id, '--json'], options())];
    await Promise.all([text.shows(/first /), events.shows(/first /)]);
    const [got, listed] = await Promise.all([run('get', id), run('list', '--state', 'working', '-n', '1')]);
    release.open();
    expect([got.code, got.stdout]).toEqual([7, 'first \n']);
    expect(listed.stdout).toMatch(new RegExp(`^TASK +STATE.*\n${id} +working`));
    expect(await text.ended).toMatchObject({ code: 0, stdout: 'first second\n' });
    const last = JSON.parse((await events.ended).stdout.trim().split('\n').at(-1)!);
    expect(last.statusUpdate.status.state).toBe(TaskState.Completed);
  });

  it('cancel one, and manage its webhooks', async () => {
    const { id } = await ann().send('a boat', { skill: 'ask' });
    const hook = `${agent.url}/hook`;
    expect((await run('push', 'set', id, hook, '--id', 'main')).stdout).toBe(`main  ${hook}\n`);
    expect(await Promise.all([json('push', 'get', id, 'main'), json('push', 'list', id)])).toMatchObject([
      { url: hook },
      [{ id: 'main' }],
    ]);
    await run('push', 'delete', id, 'main');
    expect(await ann().call('ListTaskPushNotificationConfigs', { taskId: id })).not.toMatchObject({ configs: [{}] });
    expect(await run('cancel', id)).toMatchObject({ code: 0, stdout: 'canceled\n' });
    expect((await run('get', id)).code).toBe(6);
  });
});

describe('listen', () => {
  it('prints signed notifications, and refuses others', async () => {
    const listener = new Cli(['listen', '--port', '0', '--webhook-token', 'mine'], options());
    try {
      const [, url] = await listener.shows(/Listening at (\S+)/);
      const body = JSON.stringify({ task: { id: 'forged', contextId: 'c', status: { state: TaskState.Completed } } });
      const forged = await fetch(url, { method: 'POST', body, headers: { 'a2a-notification-token': 'mine' } });
      expect([forged.status, await forged.text()]).toEqual([401, 'The notification is not signed']);
      const { id } = await json('send', '--webhook', url, '--webhook-token', 'mine', 'ahoy');
      await listener.shows(new RegExp(`${id} +completed`));
      expect(listener.stdout).toContain('ahoy');
      expect(listener.stdout).not.toContain('forged');
    } finally {
      await listener.signal('SIGTERM');
    }
  });
});

describe("against the official SDK's servers", () => {
  let official: Program;
  beforeAll(async () => void (official = await Program.start(OFFICIAL_AGENTS)));
  afterAll(() => official.kill());

  it.each(['/v1', '/no-streams', '/v0.3'])(
    'chat streams, takes plain replies and answers questions (%s)',
    async (path) => {
      const outcome = await Cli.run(['chat', '--url', official.url + path], {
        input: 'count 3\nhello\nask\nblue\nfail\n',
      });
      expect(outcome).toMatchObject({ code: 1, stdout: '0 1 2 \nHello yourself\nWhich colour?\nblue\n' });
      expect(outcome.stderr).toContain('The task failed: Out of paint');
    },
  );

  it('Ctrl-C cancels what send began in 0.3', async () => {
    const send = new Cli(['send', '--url', `${official.url}/v0.3`, 'hold']);
    await send.shows(/Thinking/);
    expect(await send.signal('SIGINT')).toMatchObject({ code: 130, stderr: expect.stringContaining('[canceled]') });
  });
});
