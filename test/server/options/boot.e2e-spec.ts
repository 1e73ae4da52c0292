import { afterEach, describe, expect, it, vi } from 'vitest';
import { Injectable, type Provider } from '@nestjs/common';
import { AgentSkill, optionsFromEnvironment, type SkillOptions } from 'nest-a2a';
import { startApp } from '../../support/app.js';

/** These mistakes are found before a database is opened. */
const failureOf = (options: object, providers: Provider[] = []) =>
  startApp({ options: { database: { embedded: 'memory://' }, ...options }, providers }).then(
    (agent) => agent.close().then(() => 'It booted'),
    (error: Error) => error.message,
  );

afterEach(() => void vi.restoreAllMocks());

describe('a mistake in the options', () => {
  it.each<[object, string]>([
    [{ auth: undefined }, "auth: must be 'anonymous'"],
    [{ auth: 'none' }, "auth: must be 'anonymous'"],
    [{ auth: { bearer: {} } }, 'auth.bearer: must name at least one caller'],
    [{ auth: { bearer: { shop: undefined } } }, 'auth.bearer.shop: '],
    [{ auth: { bearer: { shop: 'two words' } } }, 'auth.bearer.shop: must be printable'],
    [{ auth: { bearer: { a: 'same', b: 'same' } } }, 'auth.bearer: must give each caller a secret of its own'],
    [{ auth: { apiKeys: { a: 'key' }, header: 'X Key' } }, 'auth.header: '],
    [{ auth: { jwt: { jwksUrl: 'https://example.com/keys', issuer: 'i' } } }, 'auth.jwt.audience: is required'],
    [{ auth: { guards: [class {}] } }, 'auth.caller: '],
    [{ agent: { name: 'A' } }, 'agent.description: is required'],
    [{ agent: { name: 'A', description: 'a', iconUrl: 'icon.png' } }, 'agent.iconUrl: must be an http or https URL'],
    [{ limits: { bodyBytes: '1mb' } }, 'limits.bodyBytes: '],
    [{ limits: { turnMs: 2 ** 31 } }, 'limits.turnMs: '],
    [{ pubicUrl: 'https://example.com' }, 'pubicUrl: is not a known option'],
    [{ path: '/a2a/:id' }, 'path: must be a plain path'],
    [{ versions: ['2.0'] }, 'versions.0: '],
    [{ database: 'mysql://user:password@db/a' }, 'database: must be a postgres:// URL'],
    [{ database: { url: 'postgres://db/a', embedded: 'a' } }, 'database: must set only one'],
    [{ database: { url: 'postgres://db/a', poolSize: 0 } }, 'database.poolSize: '],
  ])('such as %j is named', async (options, expected) => {
    const failure = await failureOf(options);
    expect(failure).toContain(expected);
    expect(failure).not.toMatch(/password|two words/);
  });

  it('is reported with all the others', async () => {
    expect(await failureOf({ path: '?', role: 'boss' })).toMatch(/path: .*\n.*role: /);
  });

  it('includes choosing no database in production', async () => {
    vi.spyOn(process, 'env', 'get').mockReturnValue({ NODE_ENV: 'production' });
    expect(await failureOf({ database: {}, secret: false })).toMatch(/production.*postgres:\/\/.*'host'.*'embedded'/);
  });
});

describe('a mistake in a skill', () => {
  class Undecorated {
    name?: string;
  }

  function billing(first: object, second: object = {}) {
    @Injectable()
    class Billing {
      @AgentSkill({ id: 'a', description: 'A', ...first } as SkillOptions) lookup() {}
      @AgentSkill({ id: 'b', description: 'B', ...second } as SkillOptions) audit() {}
    }
    return [Billing];
  }

  it.each<[object, object, RegExp]>([
    [{}, { id: 'a' }, /Billing\.lookup and Billing\.audit both declare the skill "a"/],
    [{ default: true }, { default: true }, /Billing\.lookup and Billing\.audit .* default/],
    [{ description: undefined }, {}, /Billing\.lookup:\s+description: is required/],
    [{ durabel: true }, {}, /Billing\.lookup:\s+durabel: is not a known option/],
    [{ attempts: 3 }, {}, /Billing\.lookup:\s+attempts: needs durable: true/],
    [{ input: { type: 'object' } }, {}, /Billing\.lookup:\s+input: must be a class/],
    [{ input: Undecorated }, {}, /Billing\.lookup: Undecorated has no class-validator decorators/],
    [{ inputModes: ['json'] }, {}, /Billing\.lookup:\s+inputModes\.0: must be a media type/],
    [{ agent: 'sales' }, {}, /Billing\.lookup names the agent "sales"/],
  ])('such as %j and %j names the class and the method', async (first, second, expected) => {
    expect(await failureOf({}, billing(first, second))).toMatch(expected);
  });

  it('such as a method that would never be found stops where it is declared', () => {
    const decorate: MethodDecorator = AgentSkill({ id: 'a', description: 'A' });
    expect(() => decorate(Undecorated, 'lookup', { value: () => {} })).toThrow('Undecorated.lookup');
    expect(() => decorate(Undecorated.prototype, 'name', { get: () => 'a' })).toThrow('Undecorated.name');
  });

  it('such as a DTO parameter with no `input` is not left to receive text', async () => {
    @Injectable()
    class Orders {
      // @ts-expect-error: a build that checks no types gets this far
      @AgentSkill({ id: 'a', description: 'A' })
      place(order: Undecorated) {
        return order.name;
      }
    }
    expect(await failureOf({}, [Orders])).toMatch(/Orders\.place .*input: Undecorated/);
  });
});

describe('options from the environment', () => {
  it('are left out where a variable is unset or empty', () => {
    expect(optionsFromEnvironment({ DATABASE_URL: '', A2A_TOKENS: ' ' })).toEqual({});
  });

  it('are read as people write them', () => {
    const environment = {
      DATABASE_URL: 'postgres://db/a\r',
      A2A_DATA_DIR: 'unused',
      A2A_MIGRATE: 'False',
      A2A_TOKENS: 'shop: a:b , bank:c,',
      A2A_VERSIONS: '1.0, 0.3',
      A2A_WORKER_CONCURRENCY: '5',
    };
    expect(optionsFromEnvironment(environment)).toEqual({
      database: { url: 'postgres://db/a', migrate: false },
      auth: { bearer: { shop: 'a:b', bank: 'c' } },
      versions: ['1.0', '0.3'],
      workerConcurrency: 5,
    });
  });

  it.each([
    [{ A2A_TOKENS: 'secret' }, /^Entry 1 of A2A_TOKENS must have the form name:secret$/],
    [{ A2A_TOKENS: 'a:b', A2A_ANONYMOUS: 'true' }, /only one of/],
    [{ A2A_MIGRATE: 'perhaps' }, /A2A_MIGRATE/],
    [{ A2A_SHUTDOWN_GRACE_MS: '8s' }, /A2A_SHUTDOWN_GRACE_MS/],
    [{ A2A_JWT_ISSUER: 'i', A2A_JWT_AUDIENCE: 'a' }, /A2A_JWKS_URL/],
  ])('are refused as %j, by name', (environment, expected) => {
    expect(() => optionsFromEnvironment(environment)).toThrow(expected);
  });
});
