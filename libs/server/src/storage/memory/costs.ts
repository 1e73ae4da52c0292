import { countJsonValues, type TaskChange } from '@a2a/protocol';
import { appendedText } from './appended-text.js';

/** The text, and what is parsed from it. A string takes two bytes for each character if any is beyond Latin-1. */
const PER_BYTE = 3;
/** What an empty object takes with the pointer to it, although it is three bytes of JSON. */
const PER_VALUE = 64;

/** The memory that JSON of this size takes once it has been read. */
export function costOf(bytes: number, values = 0): number {
  return bytes * PER_BYTE + values * PER_VALUE;
}

export function costOfJson(json: string | null | undefined): number {
  return json ? costOf(json.length, countJsonValues(json)) : 0;
}

/** What a change adds to a fold. Text that is joined to other text takes one value, and is no object of its own. */
export function costInFold(change: TaskChange, json?: string): number {
  if (!('artifact' in change)) return 0;
  const text = appendedText(change);
  return text === undefined ? costOfJson(json ?? JSON.stringify(change)) : costOf(text.length, 1);
}
