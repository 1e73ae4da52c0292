import {
  Module,
  type INestApplication,
  type LoggerService,
  type ModuleMetadata,
  type NestApplicationOptions,
  type Provider,
} from '@nestjs/common';
import { NestFactory, type AbstractHttpAdapter } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { A2aModule, SkillDefinition, type A2aModuleOptions, type SkillOptions, type TaskContext } from 'nest-a2a';
import { RpcCaller } from './caller.js';
import { createStorage, type TestStorage } from './database.js';
import { LOOPBACK } from './loopback.js';

export type AdapterName = 'express' | 'fastify';

export interface AppSetup extends Pick<ModuleMetadata, 'imports' | 'controllers' | 'providers'> {
  /** Spread over an anonymous agent named Test on `storage`. */
  options?: Partial<A2aModuleOptions>;
  /** Stays the test's to remove. Without it or `options.database`, the app gets its own, which goes with it. */
  storage?: TestStorage;
  /** TEST_ADAPTER, or Express, unless set. */
  adapter?: AdapterName | AbstractHttpAdapter;
  nest?: NestApplicationOptions;
  /** For an app whose options must hold its URL. Any free one unless set. */
  port?: number;
  /** What a main.ts would do before it listens. */
  configure?(app: INestApplication): unknown;
}

export interface TestApp {
  app: INestApplication;
  /** The server's origin. */
  url: string;
  /** Calls the endpoint at the `path` option. */
  rpc: RpcCaller;
  close(this: void): Promise<void>;
}

/** The warnings and errors of every app in this process, since Nest has one logger. TEST_LOGS=1 prints them too. */
export const logs: string[] = [];

const record = (...words: unknown[]): void => {
  logs.push(words.map(String).join(' '));
  if (process.env.TEST_LOGS) process.stderr.write(`${logs.at(-1)}\n`);
};
const logger: LoggerService = { log: () => {}, warn: record, error: record, fatal: record };

async function createAdapter(
  name: string | AbstractHttpAdapter = process.env.TEST_ADAPTER || 'express',
): Promise<AbstractHttpAdapter> {
  if (typeof name !== 'string') return name;
  if (name === 'express') return new ExpressAdapter();
  if (name !== 'fastify') throw new Error(`TEST_ADAPTER must be express or fastify, and is ${name}`);
  const { FastifyAdapter } = await import('@nestjs/platform-fastify');
  return new FastifyAdapter();
}

/** A provider of one skill, for a test that has no use for a class. */
export function skill<Input = string>(
  id: string,
  handler: (input: Input, task: TaskContext) => unknown,
  options: Partial<SkillOptions> = {},
): Provider {
  return { provide: Symbol(id), useValue: new SkillDefinition({ id, description: id, ...options }, handler) };
}

export function databaseOptionOf({ url, dataDir }: TestStorage): A2aModuleOptions['database'] {
  return url ?? { embedded: dataDir };
}

/** Boots a module of the test's own on a loopback port. A boot that fails rejects and leaves nothing open. */
export async function startModule(
  metadata: ModuleMetadata,
  setup: Pick<AppSetup, 'adapter' | 'nest' | 'port' | 'configure'> = {},
): Promise<Omit<TestApp, 'rpc'>> {
  @Module(metadata)
  class TestModule {}

  const options = { logger, abortOnError: false, ...setup.nest };
  const app = await NestFactory.create(TestModule, await createAdapter(setup.adapter), options);
  try {
    await setup.configure?.(app);
    await app.listen(setup.port ?? 0, LOOPBACK);
  } catch (error) {
    await app.close().catch(() => {});
    throw error;
  }
  return { app, url: await app.getUrl(), close: () => app.close() };
}

/** Boots A2aModule in this process, with the given options and providers. */
export async function startApp(setup: AppSetup = {}): Promise<TestApp> {
  const { imports = [], controllers, providers } = setup;
  const ownStorage = setup.storage || setup.options?.database ? undefined : await createStorage();
  const storage = setup.storage ?? ownStorage;
  const options: A2aModuleOptions = {
    agent: { name: 'Test', description: 'An agent under test' },
    auth: 'anonymous',
    database: storage && databaseOptionOf(storage),
    shutdownGraceMs: 100,
    ...setup.options,
  };
  try {
    const started = await startModule(
      { imports: [...imports, A2aModule.forRoot(options)], controllers, providers },
      setup,
    );
    const rpc = new RpcCaller(new URL(options.path ?? '/a2a', started.url).href);
    let closing: Promise<void> | undefined;
    const close = async (): Promise<void> => {
      await started.close();
      await ownStorage?.remove();
    };
    return { ...started, rpc, close: () => (closing ??= close()) };
  } catch (error) {
    await ownStorage?.remove();
    throw error;
  }
}
