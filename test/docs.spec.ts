import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { moduleOptions } from '@a2a/server';
import { describe, expect, it } from 'vitest';
import { optionsFromEnvironment } from 'nest-a2a';
import { z } from 'zod';

const FENCED_BLOCK = /^ *(`{3,}).*\n([\s\S]*?)^ *\1$/gm;
const QUOTED_BLOCK = /<!-- from: (\S+) -->\s*^ *(`{3,}).*\n([\s\S]*?)^ *\2$/gm;

const read = (path: string) => readFileSync(path, 'utf8');
const proseOf = (page: string) => read(page).replace(FENCED_BLOCK, '');
const unindented = (code: string) => code.trim().replace(/^[ \t]+/gm, '');

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const docs = existsSync('docs') ? readdirSync('docs').map((name) => join('docs', name)) : [];
const pages = ['README.md', ...docs].filter((page) => page.endsWith('.md') && existsSync(page));

describe('the documentation', () => {
  it('quotes its examples from files that the tests run', () => {
    const stale = pages.flatMap((page) =>
      [...read(page).matchAll(QUOTED_BLOCK)]
        .filter(([, source, , code]) => !existsSync(source) || !unindented(read(source)).includes(unindented(code)))
        .map(([, source, , code]) => `${page} quotes what ${source} does not hold:\n${code}`),
    );
    expect(stale).toEqual([]);
  });

  it('has a block after every source that it names', () => {
    const count = (page: string, pattern: RegExp) => read(page).match(pattern)?.length;
    expect(pages.filter((page) => count(page, /^ *<!-- from:/gm) !== count(page, QUOTED_BLOCK))).toEqual([]);
  });

  it('lists every option of the module and every variable that sets one', () => {
    const names = new Set<string>();
    z.toJSONSchema(moduleOptions, {
      io: 'input',
      unrepresentable: 'any',
      override: ({ jsonSchema }) => Object.keys(jsonSchema.properties ?? {}).forEach((name) => names.add(name)),
    });
    optionsFromEnvironment(new Proxy({}, { get: (_, name: string) => void names.add(name) }));
    const listed = read('docs/configuration.md')
      .match(/`[^`\n]+`/g)!
      .join()
      .split(/\W+/);
    expect(names).toContain('A2A_TOKENS');
    expect([...names].filter((name) => !listed.includes(name))).toEqual([]);
  });

  it('links only to files and headings that exist', () => {
    const broken = pages.flatMap((page) =>
      [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)/g)]
        .filter(([, path, anchor]) => {
          const target = path ? join(dirname(page), path) : page;
          return !existsSync(target) || (anchor && target.endsWith('.md') && !anchorsOf(target).includes(anchor));
        })
        .map(([link]) => `${page}: ${link}`),
    );
    expect(broken).toEqual([]);
  });
});
