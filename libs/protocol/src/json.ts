import { A2aError } from './errors.js';
import { noteInexactNumbers } from './inexact-numbers.js';

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// Drops a byte-order mark, and refuses bytes that would otherwise be stored as replacement characters.
const utf8 = new TextDecoder('utf-8', { fatal: true });

export function parseJson(bytes: Uint8Array): unknown {
  try {
    return parseJsonText(utf8.decode(bytes));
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

/** Looks no further down than the limit, so any input is safe to check. */
export function isDeeperThan(limit: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (limit === 0) return true;
  const members = Array.isArray(value) ? value : Object.values(value);
  return members.some((member) => isDeeperThan(limit - 1, member));
}
