import { hash, randomUUID } from 'node:crypto';

/** Only the versions that are made here, so that a caller's own random UUID costs no lookup. */
const UUID = /^[\da-f]{8}-[\da-f]{4}-[78][\da-f]{3}-[\da-f]{4}-[\da-f]{12}$/;

export function isKey(id: string): boolean {
  return UUID.test(id);
}

/** A version 8 UUID that is the same for the same words. */
export function derivedKey(...words: string[]): string {
  const hex = hash('sha256', words.join('\0'));
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-a${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** A version 7 UUID: ordered by time, which keeps index writes together, and with 74 bits that nobody can guess. */
export function newKey(): string {
  const time = Date.now().toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}
