/** Counts what each owner has of a limited number of places. */
export class Shares {
  size = 0;
  private readonly byOwner = new Map<string, number>();

  constructor(readonly limit: number) {}

  /** Whether the owner, with one more, would have no more than `share` times what is left free. Its first may be the last. */
  hasRoomFor(owner: string, share: number): boolean {
    const [count, free] = [this.countOf(owner), this.limit - this.size - 1];
    return count === 0 ? free >= 0 : count + 1 <= share * free;
  }

  /** Whether the owner has much less than the others. */
  isModest(owner: string): boolean {
    return 2 * (this.countOf(owner) + 1) <= this.size / this.byOwner.size;
  }

  /** The owner has a place until `work` settles. */
  async track<T>(owner: string, work: Promise<T>): Promise<T> {
    this.change(owner, +1);
    try {
      return await work;
    } finally {
      this.change(owner, -1);
    }
  }

  private countOf(owner: string): number {
    return this.byOwner.get(owner) ?? 0;
  }

  private change(owner: string, by: number): void {
    const count = this.countOf(owner) + by;
    this.size += by;
    if (count > 0) this.byOwner.set(owner, count);
    else this.byOwner.delete(owner);
  }
}
