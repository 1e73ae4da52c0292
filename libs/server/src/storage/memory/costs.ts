import { countJsonValues, type TaskChange } from '@a2a/protocol';
import { appendedText } from './appended-text.js';

/** The text, and what is parsed from it. A string takes two bytes for each character if any is beyond Latin-1. */
const PER_BYTE = 3;
/** An empty object takes 64 with the pointer to it, although it is three bytes of JSON. One with a key of its own takes more. */
const PER_VALUE = 96;
/** A chunk of text, and the link that joins it to the rest. */
const PER_CHUNK = 56;

/** The memory that JSON of this size takes once it has been read. */
export function costOf(bytes: number, values = 0): number {
  return bytes * PER_BYTE + values * PER_VALUE;
}

export function costOfJson(json: string | null | undefined): number {
  return json ? costOf(json.length, countJsonValues(json)) : 0;
}

/** What a change adds to a fold. Text that is joined to other text is no object of its own. */
export function costInFold(change: TaskChange, json?: string): number {
  if (!('artifact' in change)) return 0;
  const text = appendedText(change);
  return text === undefined ? costOfJson(json ?? JSON.stringify(change)) : costOf(text.length) + PER_CHUNK;
}
