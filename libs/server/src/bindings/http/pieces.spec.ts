import { expect, it } from 'vitest';
import { PIECE_BYTES } from '../stalls.js';
import { jsonInPieces } from './pieces.js';

it('writes the same value in small pieces, wherever its strings are cut', () => {
  const value = {
    emoji: [`${'🌍'.repeat(PIECE_BYTES)}`, `a${'🌍'.repeat(PIECE_BYTES)}`],
    escapes: '"\\\n\0\ud800$&'.repeat(20_000),
    rows: Array.from({ length: 20_000 }, (_, id) => ({ id, name: 'é', gone: undefined })),
  };
  const pieces = [...jsonInPieces(value)];
  expect(JSON.stringify(JSON.parse(Buffer.concat(pieces).toString())) === JSON.stringify(value)).toBe(true);
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(6 * PIECE_BYTES);
});
