import { afterEach, describe, expect, it, vi } from 'vitest';
import fc from 'fast-check';
import { posix, win32 } from 'node:path';
import { AnswerText, messageText } from './answer-text.js';
import { nextCommand } from './next-command.js';
import { printable } from './output.js';
import { safeName } from './returned-files.js';

const awkward = fc.string({
  unit: fc.constantFrom(...'./\\:- a\0\x1b\x7f\x9b\r\n\u202e𠀀'),
  maxLength: 300,
  size: 'max',
});

describe('a returned file', () => {
  it('gets a visible name directly inside the folder, on any system', () => {
    const holds = (given: string) => {
      const name = safeName(given) || 'file';
      expect([posix.dirname(posix.resolve('/out', name)), win32.dirname(win32.resolve('C:\\out', name))]).toEqual([
        '/out',
        'C:\\out',
      ]);
      expect(name).not.toMatch(/^[.-]|[:\p{C}]/u);
      expect(Buffer.byteLength(name)).toBeLessThan(250);
    };
    fc.assert(fc.property(awkward, holds), { seed: 1 });
  });

  it.each([
    ['Résumé (2).pdf', 'Résumé (2).pdf'],
    ['C:\\x\\.bashrc', 'bashrc'],
    ['NUL.txt', '_NUL.txt'],
  ])('named %s is saved as %s', (given, name) => {
    expect(safeName(given)).toBe(name);
  });
});

describe('a command to paste', () => {
  it("names the agent, and keeps the agent's id one word", () => {
    expect(nextCommand({ url: 'agent.test:9000' }, 'get', "it's $(late); ls")).toBe(
      `nest-a2a get --url agent.test:9000 'it'\\''s $(late); ls'`,
    );
  });
});

describe('printed text', () => {
  afterEach(() => void vi.restoreAllMocks());

  function printed(...chunks: [text: string, append: boolean][]) {
    const stdout = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
    vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const answer = new AnswerText();
    for (const [text, append] of chunks) answer.add('a', [{ text }], append);
    return stdout.mock.calls.map(([text]) => text).join('');
  }

  it('holds no control character but tab and line feed, and JSON keeps its value', () => {
    const holds = (text: string) => {
      expect(printable(text)).not.toMatch(/[^\P{Cc}\t\n]/u);
      expect(JSON.parse(printable(JSON.stringify(text)))).toBe(text);
    };
    fc.assert(fc.property(awkward, holds), { seed: 1 });
  });

  it('has each part of a message on its own line', () => {
    expect(messageText({ parts: [{ text: 'Review this:' }, { raw: 'AA==' }, { text: 'a diff' }, { data: 1 }] })).toBe(
      'Review this:\na diff\n1',
    );
  });

  it('is not doubled when the agent begins again', () => {
    expect(printed(['one ', false], ['two', true], ['', false], ['on', false], ['e two three', true])).toBe(
      'one two three',
    );
  });

  it('is given whole on a new line when the agent changes it', () => {
    expect(printed(['one two', false], ['one ', false], ['ten', true], ['!', true])).toBe('one two\none ten!');
  });
});
