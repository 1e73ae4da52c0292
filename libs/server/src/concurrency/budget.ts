import { Hold, SMALL_BYTES, type HoldOptions } from './hold.js';

/** What one owner has, and its holds that are short, in the order in which they came. */
interface Account {
  used: number;
  small: Set<Hold>;
  large: Set<Hold>;
}

/**
 * An owner may have this many times what it leaves free: two thirds of all by large steps, and more by smaller ones. So
 * one who may begin nothing can go on with what it has begun, and one who cannot go on can still cancel.
 */
const SHARE = { large: 2, small: 6, tiny: 12 };
const TINY_BYTES = 32 * 1024;
/** What no large step may use. */
const KEPT_FOR_SMALL = 1 / 32;
/** A step of more than this waits behind those who were waiting before it. */
const TAKES_TURNS_FROM = 1 / 64;
/** The most that one hold counts for. */
const MOST_FOR_ONE = 3 / 4;

/**
 * Shares a number of bytes among owners, so that none can take the last of them.
 *
 * One hold at a time may overdraw. So an item that is larger than its share gets through, and holds that each wait for
 * more never wait for each other.
 */
export class Budget {
  used = 0;
  /** What holds have spent and were not granted yet. */
  debt = 0;
  private readonly accounts = new Map<string, Account>();
  private readonly waiting = new Set<Account>();
  private overdrawn?: Hold;
  private isDue = false;

  constructor(
    readonly capacity: number,
    /** What one hold may come to, with its overdraft. */
    readonly largest: number,
  ) {}

  /** A hold of nothing yet. Whoever opens one releases it. */
  open(owner: string, options?: HoldOptions): Hold {
    return new Hold(this, owner, options);
  }

  /** Runs `work` with a hold that lasts as long as it does. */
  async lend<T>(owner: string, options: HoldOptions, work: (hold: Hold) => Promise<T>): Promise<T> {
    const hold = this.open(owner, options);
    try {
      return await work(hold);
    } finally {
      hold.release();
    }
  }

  /** Whether the owner may begin more work. What it has begun can still go on after this turns false. */
  hasRoomFor(owner: string, { isAwaited = false } = {}): boolean {
    return leavesRoom(
      this.accounts.get(owner)?.used ?? 0,
      this.capacity - this.used,
      this.capacity,
      isAwaited ? 'small' : 'large',
    );
  }

  /** Puts a hold under another owner's name, unless that owner has its share. */
  transfer(hold: Hold, owner: string): boolean {
    if (hold.owner === owner) return true;
    const { granted } = hold;
    const owned = this.accounts.get(owner)?.used ?? 0;
    if (hold.isWaiting || !leavesRoom(owned, this.capacity - this.used, this.capacity, stepOf(granted))) return false;
    this.grant(hold, -granted);
    hold.owner = owner;
    this.grant(hold, granted);
    this.update(hold);
    return true;
  }

  /** Grants what the hold lacks, if that takes nothing from those who were waiting first. */
  tryCover(hold: Hold): boolean {
    if (this.isCovered(hold)) return true;
    return (this.waiting.size === 0 || !this.takesTurns(hold)) && this.grantIfFits(hold);
  }

  /** Is called whenever what a hold needs has changed. */
  update(hold: Hold): void {
    if (hold.granted > hold.bytes) this.grant(hold, hold.bytes - hold.granted);
    if (hold === this.overdrawn && this.shortfallOf(hold) <= 0) this.overdrawn = undefined;
    if (hold.isWaiting) {
      if (this.isCovered(hold)) this.setWaiting(hold, false);
    } else if (!this.tryCover(hold)) {
      if (hold.mayOverdraw && !this.overdrawn && this.waiting.size === 0) this.overdrawn = hold;
      else this.setWaiting(hold, true);
    }
    if (this.isDue || (this.waiting.size === 0 && !this.overdrawn)) return;
    this.isDue = true;
    queueMicrotask(() => this.serve());
  }

  /**
   * Owners who have least go first. A hold that may overdraw is sure to be served in the end. One that may not would be
   * overtaken for ever, so while it waits no owner who has more is given much.
   */
  private serve(): void {
    if (this.overdrawn && this.grantIfFits(this.overdrawn)) this.overdrawn = undefined;
    let blockedAt = Infinity;
    for (const account of [...this.waiting].sort((a, b) => a.used - b.used)) {
      const { used, small, large } = account;
      this.serveSmall(small);
      if (this.serveLarge(large, used > blockedAt)) blockedAt = Math.min(blockedAt, used);
      this.overdrawn ??= this.overdrawFirst(large) ?? this.overdrawFirst(small);
    }
    this.isDue = false;
  }

  /** There may be thousands, and if one does not fit the rest hardly will. */
  private serveSmall(line: Set<Hold>): void {
    for (const hold of line) {
      if (!this.grantIfFits(hold)) return;
      this.setWaiting(hold, false);
    }
  }

  /** Returns whether the line is blocked. */
  private serveLarge(line: Set<Hold>, isBlocked: boolean): boolean {
    for (const hold of line) {
      if (isBlocked && this.takesTurns(hold)) continue;
      if (this.grantIfFits(hold)) this.setWaiting(hold, false);
      else isBlocked ||= !hold.mayOverdraw && !hold.isAwaited;
    }
    return isBlocked;
  }

  private takesTurns(hold: Hold): boolean {
    return !hold.isAwaited && this.shortfallOf(hold) > Math.max(SMALL_BYTES, this.capacity * TAKES_TURNS_FROM);
  }

  private overdrawFirst(line: Set<Hold>): Hold | undefined {
    for (const hold of line) {
      if (!hold.mayOverdraw) continue;
      this.setWaiting(hold, false);
      return hold;
    }
    return undefined;
  }

  private isCovered(hold: Hold): boolean {
    return hold === this.overdrawn || this.shortfallOf(hold) <= 0;
  }

  private shortfallOf({ bytes, granted, mayOverdraw }: Hold): number {
    return (mayOverdraw ? bytes : Math.min(bytes, Math.floor(this.capacity * MOST_FOR_ONE))) - granted;
  }

  private grantIfFits(hold: Hold): boolean {
    const shortfall = this.shortfallOf(hold);
    const forOtherWork = (this.accounts.get(hold.owner)?.used ?? 0) - hold.granted;
    const free = this.capacity - this.used - shortfall;
    const fits =
      hold.granted + shortfall <= this.capacity * MOST_FOR_ONE &&
      leavesRoom(
        forOtherWork,
        free,
        this.capacity,
        stepOf(hold.isAwaited ? Math.min(shortfall, SMALL_BYTES) : shortfall),
      );
    if (fits) this.grant(hold, shortfall);
    return fits;
  }

  private grant(hold: Hold, bytes: number): void {
    const account = this.accountOf(hold);
    hold.granted += bytes;
    account.used += bytes;
    this.used += bytes;
    this.forgetIfIdle(hold, account);
  }

  private setWaiting(hold: Hold, isWaiting: boolean): void {
    const account = this.accountOf(hold);
    const { small, large } = account;
    if (isWaiting) (this.shortfallOf(hold) <= SMALL_BYTES ? small : large).add(hold);
    else if (!small.delete(hold)) large.delete(hold);
    if (small.size + large.size > 0) this.waiting.add(account);
    else this.waiting.delete(account);
    this.forgetIfIdle(hold, account);
    hold.setWaiting(isWaiting);
  }

  private accountOf({ owner }: Hold): Account {
    let account = this.accounts.get(owner);
    if (!account) this.accounts.set(owner, (account = { used: 0, small: new Set(), large: new Set() }));
    return account;
  }

  private forgetIfIdle({ owner }: Hold, account: Account): void {
    if (account.used === 0 && !this.waiting.has(account)) this.accounts.delete(owner);
  }
}

function stepOf(bytes: number): keyof typeof SHARE {
  if (bytes <= TINY_BYTES) return 'tiny';
  return bytes <= SMALL_BYTES ? 'small' : 'large';
}

function leavesRoom(owned: number, free: number, capacity: number, step: keyof typeof SHARE): boolean {
  return free >= (step === 'large' ? capacity * KEPT_FOR_SMALL : 0) && owned <= SHARE[step] * free;
}
