import type { Mistake } from '@a2a/server';
import { resolve as resolveModule } from 'import-meta-resolve';
import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { readText } from '../user-file.js';
import { ConfigFile } from './config-file.js';
import { mistakesInShape, mistakesInWhole } from './config-mistakes.js';
import type { Config } from './config.schema.js';

/** Reads and checks a config file. Its modules and MCP programs are found from the file's folder. */
export async function readConfig(path: string, environment = process.env): Promise<Config> {
  const file = new ConfigFile(path, await readText(path), environment);
  file.refuse(file.settle(mistakesInShape));
  // Through JSON, so that what an alias repeats is a copy that can be changed alone.
  const config = JSON.parse(JSON.stringify(file.value)) as Config;
  file.refuse([...mistakesInWhole(config), ...anchorPaths(config, resolve(path))]);
  // An object would put an id such as 2024 first.
  return { defaultAgent: file.firstKeyOf('agents'), ...config };
}

function anchorPaths({ agents }: Config, configPath: string): Mistake[] {
  const mistakes: Mistake[] = [];
  for (const [id, agent] of Object.entries(agents)) {
    const servers = [agent, ...Object.values(agent.skills ?? {})].flatMap(({ mcp = {} }) => Object.values(mcp));
    for (const server of servers) if (server.command) server.cwd = resolve(dirname(configPath), server.cwd ?? '');
    try {
      agent.module &&= moduleUrlOf(agent.module, configPath);
    } catch (error) {
      mistakes.push({ path: ['agents', id, 'module'], message: (error as Error).message });
    }
  }
  return mistakes;
}

/** A file from the config's folder, or else a package as an import in that folder would find it. */
function moduleUrlOf(given: string, configPath: string): string {
  const path = resolve(dirname(configPath), given.replaceAll('\\', '/'));
  if (isFile(path)) return pathToFileURL(path).href;
  const url = resolveModule(given, pathToFileURL(configPath).href);
  if (isFile(new URL(url))) return url;
  throw new Error(`there is no file at ${fileURLToPath(url)}`);
}

function isFile(path: string | URL): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}
