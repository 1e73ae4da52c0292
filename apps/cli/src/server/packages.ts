import { createRequire } from 'node:module';
import type { Config } from '../config/config.schema.js';
import { UsageError } from '../exit-code.js';
import { exportsOtlp } from './telemetry/otlp-settings.js';

/** The peers that the binary needs, by what for. Package managers install only `core` unasked, and not all do. */
const PEERS = {
  core: ['@nestjs/common', '@nestjs/core', 'reflect-metadata', 'rxjs', 'typeorm'],
  http: ['@nestjs/platform-express'],
  models: ['ai', '@ai-sdk/openai-compatible'],
  mcp: ['@modelcontextprotocol/sdk'],
  prometheus: ['prom-client'],
  otlp: [
    'context-async-hooks',
    'core',
    'resources',
    'sdk-metrics',
    'sdk-trace',
    ...['metrics', 'trace'].flatMap((signal) => [`exporter-${signal}-otlp-http`, `exporter-${signal}-otlp-proto`]),
  ].map((name) => `@opentelemetry/${name}`),
};

type Need = keyof typeof PEERS;

export function packagesFor(config: Config | undefined): Need[] {
  const agents = Object.values(config?.agents ?? {});
  const users = agents.flatMap((agent) => [agent, ...Object.values(agent.skills ?? {})]);
  const needs: (Need | false)[] = [
    'http',
    (users.some(({ model }) => model) || agents.some(({ router }) => router)) && 'models',
    users.some(({ mcp }) => mcp) && 'mcp',
    exportsOtlp() && 'otlp',
  ];
  return needs.filter((need) => need !== false);
}

/** Names all that is missing in one command, before any of it is imported. */
export function requirePackages(command: string, needs: Need[]): void {
  const missing = needs.flatMap((need) => PEERS[need]).filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  const { peerDependencies } = createRequire(import.meta.url)('nest-a2a/package.json') as {
    peerDependencies: Record<string, string>;
  };
  const specs = missing.map((name) => `"${name}@${peerDependencies[name]}"`).join(' ');
  throw new UsageError(
    `nest-a2a ${command} needs packages that are not installed. Run:\n\n  npm install ${specs}\n\n` +
      'Add --global if that is how nest-a2a is installed. If npx fetched it, add nest-a2a itself to the list.',
  );
}

function isInstalled(name: string): boolean {
  try {
    import.meta.resolve(name);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND';
  }
}
