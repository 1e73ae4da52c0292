// What the apps need beyond the library is among the package's devDependencies, beside the compiler and the test tools.
// This keeps the ones that the built code uses, so that an install gives the image those and no more.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LOADED_BY_NEST = ['@nestjs/platform-express'];

const { devDependencies, scripts: _scripts, ...manifest } = JSON.parse(readFileSync('package.json', 'utf8'));
const code = readdirSync('dist', { recursive: true })
  .filter((file) => file.endsWith('.js'))
  .map((file) => readFileSync(join('dist', file), 'utf8'))
  .join('\n');
const imports = [...code.matchAll(/\b(?:from|import)[ (]['"]((?:@[^/'"]+\/)?[^/'"]+)/g)].map(([, name]) => name);
const peers = Object.keys(manifest.peerDependencies).filter((name) => !manifest.peerDependenciesMeta?.[name]?.optional);
const used = new Set([...imports, ...peers, ...LOADED_BY_NEST]);
// The module needs it only in an app that uses it, and none of these does.
used.delete('@nestjs/swagger');

for (const [name, range] of Object.entries(devDependencies)) if (used.has(name)) manifest.dependencies[name] = range;
writeFileSync('package.json', JSON.stringify(manifest, null, 2));
