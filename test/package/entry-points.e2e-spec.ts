import { describe, expect, it } from 'vitest';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.keys(manifest.exports).filter((entry) => entry !== './package.json');
const optionalPeers = Object.keys(manifest.peerDependenciesMeta);

const STATIC_IMPORT = /^(?:import|export)\s(?:[^'";]*?\sfrom\s)?['"]([^'"]+)['"]/gm;
const ANY_IMPORT = new RegExp(`${STATIC_IMPORT.source}|\\bimport\\(['"]([^'"]+)['"]`, 'gm');

/** The packages that a built file leads to. */
function packagesFrom(file: string, pattern: RegExp, seen = new Set<string>()): string[] {
  if (seen.has(file)) return [];
  seen.add(file);
  const found = [...readFileSync(file, 'utf8').matchAll(pattern)].flatMap(([, declared, path = declared]) => {
    if (!path.startsWith('.')) return path.startsWith('node:') ? [] : /^(@[^/]+\/)?[^/]+/.exec(path)![0];
    const target = join(dirname(file), path);
    return packagesFrom(file.endsWith('.d.ts') ? target.replace(/\.js$/, '.d.ts') : target, pattern, seen);
  });
  return [...new Set(found)];
}

const among = (packages: string[], unwanted: string[]) => packages.filter((name) => unwanted.includes(name));
const ENGINE = ['pg', 'typeorm', 'bullmq', 'ws'];
const ON_DEMAND = ['@electric-sql/pglite', 'class-validator', 'commander', 'yaml'];

describe('the built entry points', () => {
  it.each([
    ['.', ['jose', '@a2a-js/sdk', ...optionalPeers]],
    ['./ai', optionalPeers],
    ['./client', [...ENGINE, ...optionalPeers]],
    ['./client/plain', [...ENGINE, '@nestjs/common', '@nestjs/core']],
    ['./listener', [...ENGINE, '@a2a-js/sdk', ...optionalPeers]],
    ['./testing', ['@nestjs/testing', ...optionalPeers]],
  ])('load no more for %s than it needs', (entry, unwanted) => {
    const loaded = packagesFrom(manifest.exports[entry].import, STATIC_IMPORT);
    expect(loaded).not.toEqual([]);
    expect(among(loaded, [...unwanted, ...ON_DEMAND])).toEqual([]);
  });

  it.each(entries)('need no types for %s that a user may not have', (entry) => {
    const named = packagesFrom(manifest.exports[entry].types.import, ANY_IMPORT);
    const untyped = Object.keys(manifest.devDependencies).flatMap((name) => /^@types\/(.+)/.exec(name)?.[1] ?? []);
    expect(among(named, [...untyped, ...(['./ai', './grpc'].includes(entry) ? [] : optionalPeers)])).toEqual([]);
  });

  it('use every dependency, and none that is not declared', () => {
    const files = entries.flatMap((entry) => [manifest.exports[entry].import, manifest.exports[entry].types.import]);
    const used = [...files, manifest.bin['nest-a2a']].flatMap((file) => packagesFrom(file, ANY_IMPORT));
    const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
    expect(used.filter((name) => !declared.includes(name))).toEqual([]);
    expect(Object.keys(manifest.dependencies).filter((name) => !used.includes(name))).toEqual([]);
  });
});
