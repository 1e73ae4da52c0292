import { databaseOptions } from '@a2a/server';
import { optionsFromEnvironment, type A2aModuleOptions, type DatabaseOptions } from 'nest-a2a';
import { moduleFields, pick, type Config } from '../config/config.schema.js';

export type ServerOptions = Omit<A2aModuleOptions, 'agent' | 'agents'>;

/** The file's options, with those of the environment and then of the flags on top. */
export function moduleOptionsOf(config: Config, { role }: Pick<Config, 'role'>): ServerOptions {
  const options: Record<string, unknown> = { path: '/', ...pick(config, moduleFields) };
  for (const [name, value] of Object.entries(optionsFromEnvironment())) {
    // Two ways to authenticate do not mix, whereas a group of settings is set key by key.
    const isGroup = name !== 'auth' && isObject(value) && isObject(options[name]);
    options[name] = isGroup ? { ...(options[name] as object), ...value } : value;
  }
  return { ...(options as ServerOptions), database: databaseOf(config), ...(role && { role }) };
}

export function databaseOf({ database }: Pick<Config, 'database'>): DatabaseOptions {
  const overrides = optionsFromEnvironment().database as Exclude<DatabaseOptions, string>;
  if (!overrides) return database;
  const inFile = databaseOptions.parse(database);
  const isElsewhere = overrides.url ?? (inFile.url ? undefined : overrides.embedded);
  if (isElsewhere) return { ...inFile, url: undefined, embedded: undefined, directUrl: undefined, ...overrides };
  // A folder for the embedded database does not take the place of a server that the file names.
  return { ...inFile, ...overrides, embedded: inFile.embedded };
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
