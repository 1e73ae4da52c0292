import type { LOG_LEVELS } from '../flags.js';
import { packagesFor, requirePackages } from '../server/packages.js';

export interface ServeFlags {
  config?: string;
  host?: string;
  port?: number;
  role?: 'all' | 'api' | 'worker';
  logLevel: (typeof LOG_LEVELS)[number];
}

export async function serve(flags: ServeFlags): Promise<void> {
  requirePackages('serve', ['core']);
  const { readConfig } = await import('../config/read-config.js');
  const config = flags.config ? await readConfig(flags.config) : undefined;
  requirePackages('serve', packagesFor(config));
  const { startServer } = await import('../server/start-server.js');
  await startServer(config, flags);
}
