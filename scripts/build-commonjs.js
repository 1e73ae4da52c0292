// Copies dist/libs to dist/commonjs as CommonJS, file for file. Node loads the ES modules even for require(), so this
// copy is for loaders that cannot, above all Jest as Nest 11 sets it up.
import { build } from 'esbuild';
import { cpSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const [SOURCE, TARGET] = ['dist/libs', 'dist/commonjs'];

/** These are ES modules, or require one, or call import(), so only Node's own loader can take them. */
const NEEDS_NODE = /^(jose|encoding-sniffer|@a2a-js\/sdk|@electric-sql\/pglite)(\/|$)/;

const throughNode = (name) => `
const process = require('node:vm').runInThisContext('process');
module.exports = process.getBuiltinModule('node:module').createRequire(__filename)(${JSON.stringify(name)});
`;

const keepImports = {
  name: 'keep imports',
  setup({ onResolve }) {
    onResolve({ filter: /./ }, ({ kind, path, importer }) => {
      if (kind === 'entry-point') return undefined;
      if (!NEEDS_NODE.test(path)) return { path, external: true };
      const file = `through-node/${path.replaceAll('/', '+')}.js`;
      writeFileSync(join(TARGET, file), throughNode(path).trimStart());
      return { path: relative(dirname(importer), join(SOURCE, file)).replaceAll('\\', '/'), external: true };
    });
  },
};

mkdirSync(join(TARGET, 'through-node'), { recursive: true });
writeFileSync(join(TARGET, 'package.json'), '{ "type": "commonjs" }\n');
cpSync(SOURCE, TARGET, { recursive: true, filter: (path) => path.endsWith('.d.ts') || statSync(path).isDirectory() });

await build({
  entryPoints: readdirSync(SOURCE, { recursive: true })
    .filter((file) => /^\w+[\\/]src[\\/].*\.js$/.test(file))
    .map((file) => join(SOURCE, file)),
  outbase: SOURCE,
  outdir: TARGET,
  format: 'cjs',
  platform: 'node',
  supported: { 'dynamic-import': false },
  // Nest names providers by their classes.
  keepNames: true,
  // Nothing is bundled, but without this the plugin would not see the imports.
  bundle: true,
  plugins: [keepImports],
  logLevel: 'warning',
});
