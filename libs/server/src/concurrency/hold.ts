import { A2aError } from '@a2a/protocol';

export interface HoldOptions {
  /** How long `take` waits before it gives up. Without it, until the hold is released. */
  patienceMs?: number;
  /** False for what may be kept while other work runs, since that work may need the overdraft. */
  mayOverdraw?: boolean;
  /** For work that other work of its owner may be waiting for. It gets the share of small steps, whatever its size. */
  isAwaited?: boolean;
}

/** What a hold needs of its budget. */
interface Lender {
  readonly capacity: number;
  readonly largest: number;
  debt: number;
  tryCover(hold: Hold): boolean;
  update(hold: Hold): void;
}

/** A step of up to this much goes ahead of larger ones. */
export const SMALL_BYTES = 256 * 1024;

/** No amount of waiting would help. */
export class TooLargeToHold extends A2aError {
  constructor(bytes: number, largest: number) {
    const [needed, had] = [bytes, largest].map((each) => Math.round(each / 2 ** 20));
    super(
      'REQUEST_TOO_LARGE',
      `This would take ${needed} MiB of memory, and the agent's process has ${had} MiB for it`,
    );
  }
}

export class ShortOfMemory extends A2aError {
  constructor() {
    super('UNAVAILABLE', 'The agent is short of memory. Try again shortly', { retryAfterSeconds: 1 });
  }
}

/** What one piece of work has of a budget. Amounts are whole numbers of bytes. */
export class Hold {
  /** What it has, or is waiting for. */
  bytes = 0;
  /** How much of that the budget counts. Only the budget changes it. */
  granted = 0;
  /** Whether it has more than the budget could grant so far. */
  isWaiting = false;
  patienceMs: number | undefined;
  readonly mayOverdraw: boolean;
  readonly isAwaited: boolean;
  /** What was added without asking, since it began to wait. */
  private debt = 0;
  private listeners?: Set<() => void>;
  private users = 0;
  private isReleased = false;

  constructor(
    private readonly budget: Lender,
    public owner: string,
    { patienceMs, mayOverdraw = true, isAwaited = false }: HoldOptions = {},
  ) {
    this.patienceMs = patienceMs;
    this.mayOverdraw = mayOverdraw;
    this.isAwaited = isAwaited;
  }

  /** That of its budget. */
  get capacity(): number {
    return this.budget.capacity;
  }

  /** Whether work that goes on adding to it without waiting has to be stopped. */
  get isOverspent(): boolean {
    const { budget } = this;
    return this.bytes > budget.largest || (this.debt > SMALL_BYTES && budget.debt > budget.capacity / 2);
  }

  /** A hold of the same owner and patience, for what is given back sooner. */
  another(): Hold {
    return new Hold(this.budget, this.owner, { patienceMs: this.patienceMs, isAwaited: this.isAwaited });
  }

  /** Takes the bytes only if they can be had now. */
  tryTake(bytes: number): boolean {
    if (this.isWaiting || this.isGone || this.bytes + bytes > this.budget.largest) return false;
    this.bytes += bytes;
    if (this.budget.tryCover(this)) return true;
    this.bytes -= bytes;
    return false;
  }

  /** Waits for the bytes. It rejects, and has taken none, if its patience runs out or it is released. */
  async take(bytes: number): Promise<void> {
    if (this.bytes + bytes > this.budget.largest) throw new TooLargeToHold(this.bytes + bytes, this.budget.largest);
    if (this.tryTake(bytes)) return;
    this.change(bytes);
    if (await this.covered()) return;
    this.give(bytes);
    throw new ShortOfMemory();
  }

  /** For memory that is in use already. The work should wait for `covered` before it uses more. */
  add(bytes: number): void {
    this.change(bytes);
    if (this.isWaiting) this.owe(bytes);
  }

  give(bytes: number): void {
    if (this.isWaiting) this.owe(-Math.min(bytes, this.debt));
    this.change(-bytes);
  }

  /** Resolves to whether the budget has granted all of it, rather than its patience ran out or it was released. */
  async covered(): Promise<boolean> {
    if (!this.isWaiting || this.isReleased) return !this.isWaiting && !this.isGone;
    return new Promise((resolve) => {
      const listener = (): void => {
        clearTimeout(timer);
        this.listeners!.delete(listener);
        resolve(!this.isWaiting && !this.isGone);
      };
      const timer = this.patienceMs === undefined ? undefined : setTimeout(listener, this.patienceMs);
      (this.listeners ??= new Set()).add(listener);
    });
  }

  /** Puts off a release until `work`, which uses the memory, has settled. */
  async during<T>(work: Promise<T>): Promise<T> {
    this.users++;
    try {
      return await work;
    } finally {
      if (--this.users === 0 && this.isReleased) this.release();
    }
  }

  /** Gives everything back, and ends any wait. */
  release(): void {
    this.isReleased = true;
    if (this.users === 0 && this.bytes > 0) {
      this.bytes = 0;
      this.budget.update(this);
    }
    this.listeners?.forEach((listener) => listener());
  }

  /** For the budget. */
  setWaiting(isWaiting: boolean): void {
    this.isWaiting = isWaiting;
    if (isWaiting) return;
    this.owe(-this.debt);
    this.listeners?.forEach((listener) => listener());
  }

  private get isGone(): boolean {
    return this.isReleased && this.users === 0;
  }

  private change(bytes: number): void {
    if (this.isGone) return;
    this.bytes += bytes;
    this.budget.update(this);
  }

  private owe(bytes: number): void {
    this.debt += bytes;
    this.budget.debt += bytes;
  }
}
