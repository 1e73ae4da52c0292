import type { Content } from './content.js';

export type Sequence = AsyncIterable<unknown> | Generator<unknown>;

export function isSequence(value: unknown): value is Sequence {
  if (typeof value !== 'object' || value === null) return false;
  return Symbol.asyncIterator in value || (Symbol.iterator in value && 'next' in value);
}

export function iteratorOf(sequence: Sequence): AsyncIterator<unknown, unknown> | Iterator<unknown, unknown> {
  return Symbol.asyncIterator in sequence ? sequence[Symbol.asyncIterator]() : sequence;
}

export function isOutput(value: unknown): value is Content {
  return value !== undefined && value !== null && value !== '';
}
