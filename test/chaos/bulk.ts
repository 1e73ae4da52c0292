// Large texts are checked whole without being kept: each is replaced by its length and hash as it arrives.
import { createHash, type Hash } from 'node:crypto';
import type { Plan } from './evidence.js';

/** Nothing else that the agent sends has these characters. */
const [OPEN, CLOSE] = ['~', '^'];

/** What a plan's first message carries for each chunk of the first turn to repeat. It does not compress. */
export function bulkOf({ caller, number, work, bulkBytes }: Plan): string[] {
  if (!bulkBytes) return [];
  // One character in 64 takes three bytes, so that some are split between two writes.
  const outputLength = Math.floor(((bulkBytes / work.chunks) * 3 * 64) / (4 * 66));
  return Array.from({ length: work.chunks }, (_, index) => {
    const noise = createHash('shake256', { outputLength }).update(`${caller} ${number} ${index}`).digest('base64');
    return OPEN + noise.replaceAll('/', '€') + CLOSE;
  });
}

/** Shortens the bulk in a body, wherever its pieces end. */
export class Shortener {
  private hash?: Hash;
  private length = 0;

  add(piece: Uint8Array): Buffer {
    const kept: Uint8Array[] = [];
    for (let rest = Buffer.from(piece.buffer, piece.byteOffset, piece.length); ;) {
      const end = rest.indexOf(this.hash ? CLOSE : OPEN);
      const run = end < 0 ? rest : rest.subarray(0, end);
      if (!this.hash?.update(run)) kept.push(run);
      this.length += run.length;
      if (end < 0) return Buffer.concat(kept);
      if (this.hash) kept.push(Buffer.from(`(${this.length} bytes ${this.hash.digest('hex').slice(0, 16)})`));
      this.hash = this.hash ? undefined : createHash('sha256');
      this.length = 0;
      rest = rest.subarray(end + 1);
    }
  }
}

export function shortened(text: string): string {
  return text.includes(OPEN) ? new Shortener().add(Buffer.from(text)).toString() : text;
}
