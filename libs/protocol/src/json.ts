import { A2aError } from './errors.js';
import { noteInexactNumbers } from './inexact-numbers.js';

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// Drops a byte-order mark, and refuses bytes that would otherwise be stored as replacement characters.
const utf8 = new TextDecoder('utf-8', { fatal: true });

export function jsonTextOf(bytes: Uint8Array): string {
  return unlessInvalid(() => utf8.decode(bytes));
}

export function parseJson(json: Uint8Array | string): unknown {
  return unlessInvalid(() => parseJsonText(typeof json === 'string' ? json : utf8.decode(json)));
}

function unlessInvalid<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new A2aError('INVALID_JSON', `Invalid JSON payload: ${(error as Error).message}`);
  }
}

/** `JSON.parse`, after which `inexactNumberIn` can tell whether it changed a number. */
export function parseJsonText(json: string): unknown {
  const value: unknown = JSON.parse(json);
  noteInexactNumbers(json, value);
  return value;
}

/** About how many values `JSON.parse` would make, found without making them. Keys are not counted. */
export function countJsonValues(json: string): number {
  let count = 1;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === '"') index = endOfString(json, index);
    else if (character === ',') count++;
    else if (character === '[' ? json[index + 1] !== ']' : character === '{' && json[index + 1] !== '}') count++;
  }
  return count;
}

function endOfString(json: string, start: number): number {
  for (let end = start; (end = json.indexOf('"', end + 1)) >= 0;) {
    let backslashes = 0;
    while (json[end - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return json.length;
}

/** Looks no further down than the limit, so any input is safe to check. */
export function isDeeperThan(limit: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (limit === 0) return true;
  const members = Array.isArray(value) ? value : Object.values(value);
  return members.some((member) => isDeeperThan(limit - 1, member));
}
