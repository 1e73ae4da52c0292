import { hash } from 'node:crypto';

/** The same choices for the same seed. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: string) {}

  /** From `low` to `high`, both included. */
  between(low: number, high: number): number {
    return low + (hash('sha256', `${this.seed} ${this.drawn++}`, 'buffer').readUInt32BE() % (high - low + 1));
  }

  percent(chance: number): boolean {
    return this.between(1, 100) <= chance;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.between(0, left.length - 1), 1)[0]);
  }
}
