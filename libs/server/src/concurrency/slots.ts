/** A counting semaphore whose waiters are served in order of arrival. */
export class Slots {
  private readonly waiters: (() => void)[] = [];

  constructor(private free: number) {}

  get isFull(): boolean {
    return this.free === 0;
  }

  async acquire(): Promise<void> {
    if (!this.tryAcquire()) await new Promise<void>((grant) => this.waiters.push(grant));
  }

  tryAcquire(): boolean {
    if (this.free === 0) return false;
    this.free--;
    return true;
  }

  release(): void {
    const next = this.waiters.shift();
    if (next) next();
    else this.free++;
  }
}
