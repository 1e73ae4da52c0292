import { describe, expect, it } from 'vitest';
import { derivedKey, isKey, newKey } from './keys.js';

describe('keys', () => {
  it('are derived as stored tasks and steps have them', () => {
    expect(derivedKey('step', 'a')).toBe('49a3b0f2-a3e4-82dc-aa87-779970c93c45');
  });

  it('made in one millisecond do not follow from each other', () => {
    const keys = Array.from({ length: 100 }, newKey);
    expect(keys.every(isKey)).toBe(true);
    expect(new Set(keys.map((key) => key.slice(15, 23))).size).toBeGreaterThan(95);
  });
});
