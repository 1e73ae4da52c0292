import { requirePackages } from '../server/packages.js';
import { printJson } from '../terminal/output.js';

export async function schema(): Promise<void> {
  requirePackages('schema', ['core']);
  printJson((await import('../config/json-schema.js')).configJsonSchema());
}
