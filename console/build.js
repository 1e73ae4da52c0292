// Bundles the page into one module of the server library. From there the library's own build takes it wherever the
// library goes, so nothing has to find a file at run time.
import { build } from 'esbuild';
import { readFileSync, writeFileSync } from 'node:fs';

const { outputFiles } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: { script: 'src/main.tsx', style: 'src/styles/index.css' },
  outdir: '.',
  write: false,
  bundle: true,
  minify: true,
  target: ['chrome123', 'firefox120', 'safari17.5'],
  banner: { js: licencesOf('preact', '@preact/signals', 'eventsource-parser') },
});

const textOf = (name) => JSON.stringify(outputFiles.find(({ path }) => path.endsWith(name)).text);

writeFileSync(
  new URL('../libs/server/src/console/assets.generated.ts', import.meta.url),
  `export const SCRIPT: string = ${textOf('script.js')};\nexport const STYLE: string = ${textOf('style.css')};\n`,
);

function licencesOf(...packages) {
  const read = (name) => readFileSync(new URL(`../node_modules/${name}/LICENSE`, import.meta.url), 'utf8');
  return packages.map((name) => `/*! ${name}\n${read(name)}*/`).join('\n');
}
