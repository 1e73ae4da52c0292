import { Validator } from '@cfworker/json-schema';
import { afterAll, afterEach, describe, expect, it, vi } from 'vitest';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import { moduleOptionsOf } from '../server/module-options.js';
import { llmSkillsOf } from './agent-skills.js';
import { configJsonSchema } from './json-schema.js';
import { readConfig } from './read-config.js';

const folder = mkdtempSync(join(tmpdir(), 'nest-a2a-'));
const path = join(folder, 'agent.yaml');
afterAll(() => rmSync(folder, { recursive: true }));

const PIRATE = `server: { host: 127.0.0.1, port: 8000 }
auth: anonymous
agents:
  pirate:
    description: Talks like a pirate
    instructions: Answer as a pirate would.
    model: { provider: openai-compatible, baseUrl: 'http://127.0.0.1:11434/v1', name: llama3.2 }
    mcp:
      files: { command: npx, args: [some-mcp-server] }
`;

function read(content: string | Buffer, environment = {}) {
  writeFileSync(path, content);
  return readConfig(path, environment);
}

const mistakesIn = (content: string | Buffer) =>
  read(content).then(
    () => 'none',
    (error: Error) => error.message.replace('The config has mistakes:\n  ', '').replaceAll(`${path}:`, ''),
  );

describe('a config file', () => {
  const text = PIRATE.replace('Answer as a pirate would.', '|\n      Ahoy, señor.\n      Arr.');
  const windows = `\ufeff${text.replaceAll('\n', '\r\n')}`;

  it.each([
    ['with a byte-order mark and CRLF', windows],
    ['as UTF-16', Buffer.from(windows, 'utf16le')],
    ['as big-endian UTF-16', Buffer.from(windows, 'utf16le').swap16()],
    ['with a number in quotes', text.replace('8000', '"8000"')],
    ['as JSON with tabs', JSON.stringify(parse(text), undefined, '\t')],
    ['with keys whose values are commented out', `${text}    skills:\n      # none yet\nlimits:\n`],
  ])('reads the same %s', async (_form, content) => {
    expect(await read(content)).toEqual(await read(text));
  });

  it('takes numbers as text where text is meant', async () => {
    const config = await read(
      `versions: [1.0, 0.3]\n${PIRATE.replace('some-mcp-server', '--port, 080')}    version: 1.10\n`,
    );
    expect(config).toMatchObject({
      versions: ['1.0', '0.3'],
      agents: { pirate: { version: '1.10', mcp: { files: { args: ['--port', '080'], cwd: folder } } } },
    });
  });

  it('fills in variables as values, never as YAML', async () => {
    const content = PIRATE.replace('8000', '${PORT}')
      .replace('llama3.2', '${NAME:-llama3}, apiKey: ${KEY}')
      .replace('Answer as a pirate would.', 'Say ${PHRASE} for $$${PRICE} or $5 # ${UNSET}\n    durable: ${DURABLE}');
    expect(
      await read(content, { PORT: '9000', NAME: '', KEY: '007', PHRASE: '"a": {b}\n${KEY}', DURABLE: 'true' }),
    ).toMatchObject({
      server: { port: 9000 },
      agents: {
        pirate: {
          model: { name: 'llama3', apiKey: '007' },
          instructions: 'Say "a": {b}\n${KEY} for ${PRICE} or $5',
          durable: true,
        },
      },
    });
  });

  it('has its first agent as the default, whatever the others are called', async () => {
    expect((await read(`${PIRATE}  2024: { description: A year, echo: true }\n`)).defaultAgent).toBe('pirate');
  });

  it("gives skills their agent's settings, and makes the first the default", async () => {
    const { agents } = await read(
      `${PIRATE}    skills:\n      a: &a { description: A }\n      b: { <<: *a, instructions: Own }\n`,
    );
    expect(llmSkillsOf(agents.pirate)).toMatchObject([
      { id: 'a', default: true, instructions: 'Answer as a pirate would.', model: { name: 'llama3.2' } },
      { id: 'b', default: false, description: 'A', instructions: 'Own' },
    ]);
  });
});

describe('a mistake in a config file', () => {
  it.each([
    ['port', 'prot', '1: server.prot: is not a known option'],
    ['8000', '80000', '1: server.port: Too big: expected number to be <=65535'],
    ['8000', '${NO_SUCH}', '1: server.port: the variable NO_SUCH is not set'],
    ['auth: anonymous\n', '', '1: auth: is required: anonymous, { bearer }, { apiKeys } or { jwt }'],
    [
      'anonymous',
      '{ jwt: { jwksUrl: "http://a", issuer: a, audience: a, aud: b } }',
      '2: auth.jwt.aud: is not a known option',
    ],
    ['anonymous', '{ apiKeys: { a: b }, heder: c }', '2: auth.heder: is not a known option'],
    [
      'anonymous',
      'anonymous\ndatabase: { ulr: a, poolSize: 0 }',
      expect.stringContaining('3: database.ulr: is not a known option'),
    ],
    ['anonymous', 'anonymous\ndefaultAgent: chef', '3: defaultAgent: must be one of pirate'],
    ['anonymous', 'anonymous\nauth: anonymous', '3: Map keys must be unique'],
    ['  pirate', '  tasks', '4: agents.tasks: is the name of one of the routes'],
    ['    description: Talks like a pirate\n', '', '4: agents.pirate.description: is required'],
    ['    instructions', '\tinstructions', expect.stringMatching(/^[56]: /)],
    ['baseUrl', 'baseURL', expect.stringContaining('7: agents.pirate.model.baseURL: is not a known option')],
    ['name: llama3.2', 'nmae: llama3.2', expect.stringContaining('7: agents.pirate.model.nmae: is not a known option')],
    ['openai-compatible', 'olama', expect.stringMatching(/^7: agents.pirate.model.provider: .*"ollama"/)],
    [/ {4}model.*\n/, '', '4: agents.pirate.model: must be { provider, name } or an AI SDK model'],
    ['command: npx, ', '', '9: agents.pirate.mcp.files: must set either command or url'],
    [/$/, '    attempts: 3\n', '10: agents.pirate.attempts: needs durable: true'],
    [
      /$/,
      '    skills:\n      a: { description: A, attempts: 3 }\n',
      '11: agents.pirate.skills.a.attempts: needs durable: true',
    ],
    [/$/, '    remoteAgents: [billing]\n', '10: agents.pirate.remoteAgents.0: is not in the top-level remoteAgents'],
    [/$/, '    module: ./missing.js\n', expect.stringMatching(/^10: agents.pirate.module: there is no file at/)],
    [/$/, '  idle: { description: Idle }\n', expect.stringMatching(/^10: agents.idle: has no skill/)],
    [/[^]*/, '', '1: agents: is required'],
  ])('is given with its line and key (%s to %j)', async (from, to, expected) => {
    expect(await mistakesIn(PIRATE.replace(from, () => to))).toEqual(expected);
  });

  it('is not guessed at when the file is in a legacy code page', async () => {
    const content = Buffer.from(PIRATE.replace('Answer', 'Réponds'), 'latin1');
    expect(await mistakesIn(content)).toBe('6: is not UTF-8 text. Save it as UTF-8');
  });

  it('never quotes a secret', async () => {
    for (const auth of ['{ bearer: { ann: hunter2 two } }', '{ bearer: { ann: "hunter2 } }']) {
      expect(await mistakesIn(PIRATE.replace('anonymous', auth))).toMatch(/^\d+: (?![^]*hunter2)/);
    }
  });
});

describe('the environment', () => {
  afterEach(() => void vi.restoreAllMocks());

  it('overrides the file key by key, and a flag overrides both', async () => {
    const config = await read(`database: { embedded: data, poolSize: 2 }\nretention: { endedMs: 5 }\n${PIRATE}`);
    const env = { DATABASE_URL: 'postgres://db', A2A_TOKENS: 'a:b', A2A_RETAIN_EVENTS_MS: '7', A2A_ROLE: 'api' };
    vi.spyOn(process, 'env', 'get').mockReturnValue(env);
    expect(moduleOptionsOf(config, { role: 'worker' })).toEqual({
      path: '/',
      role: 'worker',
      auth: { bearer: { a: 'b' } },
      database: { url: 'postgres://db', schema: 'a2a', poolSize: 2, migrate: true },
      retention: { endedMs: 5, eventsMs: 7 },
    });
  });
});

describe('the JSON Schema', () => {
  const validator = new Validator(configJsonSchema(), '7');
  const examples = readdirSync('examples').filter((name) => name.endsWith('.yaml'));

  it.each(examples)('takes the example %s, as the server does', async (name) => {
    expect(validator.validate(parse(readFileSync(join('examples', name), 'utf8'))).errors).toEqual([]);
    expect(Object.keys((await readConfig(join('examples', name), {})).agents)).toHaveLength(1);
  });

  it.each([
    ['port', 'prot'],
    ['anonymous', 'nobody'],
    ['openai-compatible', 'olama'],
  ])('refuses %s as %s', (from, to) => {
    expect([PIRATE, PIRATE.replace(from, to)].map((text) => validator.validate(parse(text)).valid)).toEqual([
      true,
      false,
    ]);
  });
});
