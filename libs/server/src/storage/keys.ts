import { hash } from 'node:crypto';
import { stringify, v7 } from 'uuid';

/** Only the versions that are made here, so that a caller's own random UUID costs no lookup. */
const UUID = /^[\da-f]{8}-[\da-f]{4}-[78][\da-f]{3}-[\da-f]{4}-[\da-f]{12}$/;

export function isKey(id: string): boolean {
  return UUID.test(id);
}

/** A version 8 UUID that is the same for the same words. Stored keys depend on every bit of this. */
export function derivedKey(...words: string[]): string {
  const bytes = hash('sha256', words.join('\0'), 'buffer');
  bytes[6] = 0x80 | (bytes[6] & 0x0f);
  bytes[8] = 0xa0 | (bytes[8] & 0x0f);
  return stringify(bytes);
}

/** Ordered by time, which keeps index writes together. */
export function newKey(): string {
  // Given no time, `uuid` counts on from the last key, and the next could be guessed.
  return v7({ msecs: Date.now() });
}
