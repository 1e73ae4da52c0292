import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { SEEDED } from '../test/arbitraries.js';
import { inexactNumberIn, parseJsonText } from './index.js';

const fieldIn = (json: string) => inexactNumberIn(parseJsonText(json), 'data')?.field;

describe('a number that parsing changes', () => {
  it.each([
    '9007199254740993',
    '-9007199254740993',
    '9007199254740993.0',
    '1000000000000000000001',
    '1e400',
    '-1.5E+400',
    '1e-400',
  ])('is found, with its path: %s', (number) => {
    expect(fieldIn(`{"ok":1,"rows":[{},{"note":"a, ${number}","id": ${number}}]}`)).toBe('data.rows.1.id');
  });

  it.each([
    '9007199254740991',
    '9007199254740992',
    '1000000000000000000',
    '1e300',
    '6.022e23',
    '0.10000000000000001',
    '1234567890123456.75',
    '0e999',
    '"9007199254740993"',
    '"[1e400]"',
  ])('is not seen in %s', (json) => {
    expect(fieldIn(`{"value":${json}}`)).toBeUndefined();
  });

  it('is found by itself, and where it never was JSON', () => {
    expect(fieldIn('9007199254740993')).toBe('data');
    expect(inexactNumberIn({ ratio: NaN }, 'data')?.field).toBe('data.ratio');
  });

  it('is not seen in a string of millions of digits', () => {
    expect(fieldIn(`[" ${'1'.repeat(8e6)}e"]`)).toBeUndefined();
  });

  it('is never one that JavaScript wrote', () => {
    const numbers = fc.array(fc.double({ noNaN: true, noDefaultInfinity: true }));
    fc.assert(
      fc.property(fc.jsonValue(), numbers, (...values) => fieldIn(JSON.stringify(values)) === undefined),
      SEEDED,
    );
  });
});
