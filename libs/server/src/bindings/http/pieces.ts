import { randomUUID } from 'node:crypto';
import { PIECE_BYTES } from '../stalls.js';

const LONG_STRING = 1024;

/** The JSON of a large value, a little at a time. In one string it would take twice as much memory as the value. */
export function* jsonInPieces(value: unknown): Generator<Buffer> {
  const [mark, long] = [randomUUID(), [] as string[]];
  const outline = JSON.stringify(value, (_key, member: unknown) => {
    if (typeof member !== 'string' || member.length < LONG_STRING) return member;
    long.push(member);
    return mark;
  });
  for (const [index, between] of outline.split(mark).entries()) {
    yield* inPieces(between);
    const text = long[index] ?? '';
    // The halves of a surrogate pair that is cut here are escaped, and read as the pair.
    for (let start = 0; start < text.length; start += PIECE_BYTES) {
      yield Buffer.from(JSON.stringify(text.slice(start, start + PIECE_BYTES)).slice(1, -1));
    }
  }
}

export function* inPieces(text: string): Generator<Buffer> {
  const bytes = Buffer.from(text);
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) yield bytes.subarray(start, start + PIECE_BYTES);
}
