import { expect, it } from 'vitest';
import fc from 'fast-check';
import { countJsonValues } from './json.js';

const valuesIn = (value: unknown): number =>
  typeof value === 'object' && value !== null
    ? Object.values(value).reduce((sum: number, each) => sum + valuesIn(each), 1)
    : 1;

it('counts the values of any JSON, whatever its strings hold', () => {
  const tricky = fc.string({ unit: fc.constantFrom('"', '\\', ',', '[', '{', '}') });
  const property = fc.property(fc.array(fc.oneof(fc.jsonValue(), tricky)), fc.constantFrom(0, 2), (value, indent) => {
    expect(countJsonValues(JSON.stringify(value, null, indent))).toBe(valuesIn(value));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
