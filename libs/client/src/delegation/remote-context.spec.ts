import { describe, expect, it } from 'vitest';
import { remoteContextOf } from './remote-context.js';

describe('remoteContextOf', () => {
  it.each([
    ['identified', true, 'chat', true],
    ['identified', false, 'chat', false],
    ['anonymous', true, 'chat', false],
    ['anonymous', false, '0b0f6f52-3c0e-4a43-8f0a-6b1f4f6f7a10', true],
    ['anonymous', false, '0b0f6f523c0e4a438f0a6b1f4f6f7a10', true],
    ['anonymous', false, '0b0f6f523c0e4a438f0a6b1f4f6f7a1', false],
  ] as const)(
    'for an %s caller, with credentials %s, in context %s, is shared between tasks: %s',
    (kind, hasCredentials, contextId, shared) => {
      const caller = { kind, id: 'someone', scopes: [], claims: {} };
      const [one, other] = ['1', '2'].map((id) =>
        remoteContextOf({ id, agentId: 'a', caller, contextId }, { name: 'b', hasCredentials }),
      );
      expect(one === other).toBe(shared);
    },
  );
});
