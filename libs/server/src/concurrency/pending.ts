/** Counts work that has yet to settle. */
export class Pending {
  size = 0;
  private readonly waiters: (() => void)[] = [];

  async track<T>(work: Promise<T>): Promise<T> {
    this.size++;
    try {
      return await work;
    } finally {
      if (--this.size === 0) while (this.waiters.length > 0) this.waiters.pop()!();
    }
  }

  /** Resolves once there is none, however each ended. */
  async settled(): Promise<void> {
    if (this.size > 0) await new Promise<void>((resolve) => this.waiters.push(resolve));
  }
}
