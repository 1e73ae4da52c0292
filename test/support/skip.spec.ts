import { describe, expect, it, vi } from 'vitest';
import { skipUnless } from './skip.js';

describe('a block whose program is missing', () => {
  const body = vi.fn(async (): Promise<void> => {});
  const [test, group] = [skipUnless(false, it), skipUnless(false, describe)];

  for (const form of [test, test.concurrent, test.fails, test.skip, skipUnless(false, it.concurrent)]) {
    form('is skipped', body);
    form.each([1])('is skipped for row %i', body);
  }
  group('a group', () => it.concurrent('is skipped', body));
  group.each([1])('a group for row %i', () => it('is skipped', body));

  it('never runs', () => expect(body).not.toHaveBeenCalled());
});
