import type { Memory } from './tally.js';

/** Spends what a hold has already been given before it asks for more. */
export class Prepaid implements Memory {
  constructor(
    private readonly hold: Memory,
    private credit: number,
  ) {}

  async take(bytes: number): Promise<void> {
    const lacking = Math.max(bytes - this.credit, 0);
    if (lacking > 0) await this.hold.take(lacking);
    this.credit += lacking - bytes;
  }

  tryTake(bytes: number): boolean {
    const lacking = Math.max(bytes - this.credit, 0);
    if (lacking > 0 && !this.hold.tryTake(lacking)) return false;
    this.credit += lacking - bytes;
    return true;
  }

  give(bytes: number): void {
    this.credit += bytes;
  }

  /** Gives back what was not spent. */
  settle(): void {
    if (this.credit > 0) this.hold.give(this.credit);
    this.credit = 0;
  }
}
