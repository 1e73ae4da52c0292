import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const { env } = process;

function findIn(folders: string[], ...names: string[]): string | undefined {
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

function debianPostgresFolders(): string[] {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  return versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(DEBIAN_POSTGRES, version, 'bin'));
}

const path = env.PATH?.split(delimiter) ?? [];

const FOUND = {
  postgres: findIn(env.TEST_POSTGRES_BIN ? [env.TEST_POSTGRES_BIN] : [...path, ...debianPostgresFolders()], 'initdb'),
  redis: env.TEST_REDIS_SERVER || findIn(path, 'redis-server'),
  pgbouncer: findIn([...path, '/usr/sbin'], 'pgbouncer'),
  chromium: env.TEST_CHROMIUM || findIn(path, 'chromium', 'chromium-browser', 'google-chrome'),
  'docker-compose': env.TEST_DOCKER_COMPOSE || findIn(path, 'docker-compose'),
  openssl: findIn(path, 'openssl'),
};

export type OptionalProgram = keyof typeof FOUND;

export const OPTIONAL_PROGRAMS = Object.keys(FOUND) as OptionalProgram[];

function namedIn(list: string): OptionalProgram[] {
  if (list === 'all') return OPTIONAL_PROGRAMS;
  if (list === 'none') return [];
  const names = list.split(',') as OptionalProgram[];
  if (names.every((name) => OPTIONAL_PROGRAMS.includes(name))) return names;
  throw new Error(`TEST_PROGRAMS must be all, none or some of ${OPTIONAL_PROGRAMS.join()}, and is ${list}`);
}

/** With TEST_PROGRAMS, these must be there and the others count as missing. */
export const requiredPrograms = env.TEST_PROGRAMS ? namedIn(env.TEST_PROGRAMS) : undefined;

/** The path of a program that the tests can do without. That of Postgres is its `initdb`. */
export function installed(name: OptionalProgram): string | undefined {
  return isAllowed(name) ? FOUND[name] : undefined;
}

/** The URL of a running server that stands in for the program. */
export function givenServer(name: 'postgres' | 'redis'): string | undefined {
  return (isAllowed(name) && env[name === 'postgres' ? 'TEST_DATABASE_URL' : 'TEST_REDIS_URL']) || undefined;
}

function isAllowed(name: OptionalProgram): boolean {
  return requiredPrograms?.includes(name) ?? true;
}
