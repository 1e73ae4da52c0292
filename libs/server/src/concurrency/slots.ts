/** A counting semaphore whose waiters are served by priority, highest first, and then in order of arrival. */
export class Slots {
  private readonly waiters: { priority: number; grant(): void }[] = [];

  constructor(private free: number) {}

  get isFull(): boolean {
    return this.free === 0;
  }

  async acquire(priority = 0): Promise<void> {
    if (this.tryAcquire()) return;
    await new Promise<void>((grant) => {
      const ahead = this.waiters.findLastIndex((waiter) => waiter.priority >= priority);
      this.waiters.splice(ahead + 1, 0, { priority, grant });
    });
  }

  tryAcquire(): boolean {
    if (this.free === 0) return false;
    this.free--;
    return true;
  }

  release(): void {
    const next = this.waiters.shift();
    if (next) next.grant();
    else this.free++;
  }
}
