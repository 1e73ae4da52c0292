import type { ServeFlags } from '../flags.js';
import { packagesFor, requirePackages } from '../server/packages.js';

export async function serve(flags: ServeFlags): Promise<void> {
  requirePackages('serve', ['core']);
  const { readConfig } = await import('../config/read-config.js');
  const config = flags.config ? await readConfig(flags.config) : undefined;
  requirePackages('serve', packagesFor(config));
  const { startServer } = await import('../server/start-server.js');
  await startServer(config, flags);
}
