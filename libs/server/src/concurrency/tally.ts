import type { Hold } from './hold.js';

/** What a read needs of a hold. */
export type Memory = Pick<Hold, 'take' | 'tryTake' | 'give'>;

/** Counts what one piece of work takes of a hold that others use meanwhile. */
export class Tally implements Memory {
  bytes = 0;

  constructor(private readonly hold: Memory) {}

  async take(bytes: number): Promise<void> {
    await this.hold.take(bytes);
    this.bytes += bytes;
  }

  tryTake(bytes: number): boolean {
    const isTaken = this.hold.tryTake(bytes);
    if (isTaken) this.bytes += bytes;
    return isTaken;
  }

  give(bytes: number): void {
    this.hold.give(bytes);
    this.bytes -= bytes;
  }
}
