import { existsSync, realpathSync, renameSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** The tests' own programs that are started most often. The apps and the CLI run as they are shipped. */
const BUNDLED = /^dist\/test\/(chaos\/agent|probe|support\/fleet)\//;

/** Nest imports these only for an app that uses them, and they are not installed. */
const ABSENT = [
  ...['axios', 'microservices', 'mongoose', 'sequelize', 'websockets'].map((name) => `@nestjs/${name}`),
  '@fastify/multipart',
  '@fastify/view',
  '@mikro-orm/core',
];

const bundling = new Map<string, Promise<void>>();

export function prepareForBundles(folder: string): void {
  symlinkSync(realpathSync('node_modules'), join(folder, 'node_modules'), 'junction');
}

/**
 * The file that runs a built program. Half of a boot goes on finding and reading modules, and a run of the tests has over
 * a hundred boots, so there a program is bundled when it is first needed.
 */
export async function fileOf(script: string): Promise<string> {
  const folder = process.env.TEST_BUNDLES;
  if (!folder || !BUNDLED.test(script)) return resolve(script);
  const file = join(folder, script.replace(/\.js$/, '.mjs'));
  if (!existsSync(file) && !bundling.has(file)) bundling.set(file, bundle(script, file));
  await bundling.get(file);
  return file;
}

async function bundle(script: string, file: string): Promise<void> {
  const { build } = await import('esbuild');
  // Another worker may be making or running the same file.
  const draft = `${file}.${process.pid}`;
  await build({
    entryPoints: [script],
    outfile: draft,
    bundle: true,
    format: 'esm',
    platform: 'node',
    // Nest names providers by their classes.
    keepNames: true,
    // The embedded database reads files that lie beside its code.
    external: ['@electric-sql/pglite', ...ABSENT],
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    logLevel: 'error',
  });
  renameSync(draft, file);
}
