import { SMALL_BYTES, type Hold } from '../../concurrency/hold.js';
import { Tally, type Memory } from '../../concurrency/tally.js';
import { SkillError } from '../../skills/skill.error.js';

/** A run's own objects, with room for a small result. */
const RUN_BYTES = 4096;
const FIRST_BLOCK = 4096;
const LARGEST_BLOCK = 64 * 1024;

/** What one run draws from the budget. It does so in blocks, since a chunk takes less time than asking would. */
export class RunMemory {
  private spent = 0;
  private spare = FIRST_BLOCK;
  private largestRead = 0;

  constructor(private readonly hold: Hold) {
    // The run has been admitted. For so little it must not wait, or take the overdraft from one that needs it.
    hold.tryTake(RUN_BYTES + FIRST_BLOCK);
  }

  /** Whether the skill should wait before it produces more. */
  get isShort(): boolean {
    return this.hold.isWaiting;
  }

  /** The most that a run should hold for long of what it can read again. */
  get worthKeeping(): number {
    return this.hold.capacity / 8;
  }

  covered(): Promise<unknown> {
    return this.hold.covered();
  }

  /** Waits for the memory of a large output, before any copy of it is made. */
  async reserve(bytes: number): Promise<void> {
    if (bytes <= SMALL_BYTES) return;
    await this.hold.take(bytes);
    this.spare += bytes;
  }

  spend(bytes: number): void {
    this.spent += bytes;
    this.spare -= bytes;
    if (this.spare >= 0) return;
    const block = Math.min(this.spent, LARGEST_BLOCK);
    this.hold.add(block - this.spare);
    this.spare = block;
  }

  refund(bytes: number): void {
    this.spent -= bytes;
    if (bytes + this.spare <= FIRST_BLOCK) this.spare += bytes;
    else this.hold.give(Math.min(bytes, this.hold.bytes));
  }

  /** Stops a skill that has not waited, and would take the process down with it. */
  assertNotOverspent(): void {
    if (this.hold.isOverspent) throw new SkillError("The task's output came faster than the agent had memory for it");
  }

  /** A skill may keep what it reads, or read it again and again. The largest read stands for all of them. */
  async reading<T>(read: (memory: Memory) => Promise<T>): Promise<T> {
    const taken = new Tally(this.hold);
    try {
      return await read(taken);
    } finally {
      this.hold.give(Math.min(taken.bytes, this.largestRead));
      this.largestRead = Math.max(taken.bytes, this.largestRead);
    }
  }

  /** Ends every wait now, and gives the memory back once `last` has settled. */
  releaseAfter(last: Promise<unknown>): void {
    void this.hold.during(last);
    this.hold.release();
  }
}
