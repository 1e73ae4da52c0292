import { SMALL_BYTES, type Hold } from '../../concurrency/hold.js';
import type { Budget } from '../../concurrency/budget.js';
import { costOf } from '../../storage/memory/costs.js';
import type { QueuedTask } from '../../storage/queues/task-lines.js';

/** How long an owner who has no room is left out, unless one of its runs ends. */
const REST_MS = 250;
/** How long memory is waited for, before the worker looks whether the task is still there. */
const WAIT_MS = 5000;
/** How long it is kept for a task that has no slot. Those who have the slots may need it in order to finish. */
const KEEP_MS = 1000;

/** Gets memory for tasks before they are claimed. An owner whose next task has to wait is left out meanwhile. */
export class Reservations {
  private readonly resting = new Map<string, NodeJS.Timeout>();
  private readonly waiting = new Map<string, Hold>();
  /** By the key of the task. */
  private readonly granted = new Map<string, Hold>();

  constructor(
    private readonly budget: Budget,
    private readonly onChange: () => void,
  ) {}

  get ownersLeftOut(): string[] {
    return [...this.resting.keys(), ...this.waiting.keys()];
  }

  /** The memory for the task's content, or else its owner is left out. */
  take(task: QueuedTask): Hold | undefined {
    const { key, owner, size } = task;
    const kept = this.granted.get(key);
    if (this.granted.delete(key)) return kept;
    if (this.resting.has(owner) || this.waiting.has(owner)) return undefined;
    const hold = this.budget.open(owner);
    const cost = Math.min(costOf(size), Math.floor(this.budget.largest));
    if (cost <= SMALL_BYTES) {
      if (this.budget.hasRoomFor(owner) && hold.tryTake(cost)) return hold;
      this.rest(owner);
    } else {
      if (hold.tryTake(cost)) return hold;
      void this.waitFor(task, hold, cost);
    }
    return undefined;
  }

  rest(owner: string): void {
    if (!this.resting.has(owner)) this.resting.set(owner, setTimeout(() => this.endRest(owner), REST_MS).unref());
  }

  endRest(owner: string): void {
    clearTimeout(this.resting.get(owner));
    if (this.resting.delete(owner)) this.onChange();
  }

  releaseAll(): void {
    for (const hold of [...this.waiting.values(), ...this.granted.values()]) hold.release();
  }

  private async waitFor({ key, owner }: QueuedTask, hold: Hold, cost: number): Promise<void> {
    this.waiting.set(owner, hold);
    hold.patienceMs = WAIT_MS;
    try {
      await hold.take(cost);
      hold.patienceMs = undefined;
      this.granted.set(key, hold);
      setTimeout(() => this.granted.get(key) === hold && this.granted.delete(key) && hold.release(), KEEP_MS).unref();
    } catch {
      hold.release();
    }
    this.waiting.delete(owner);
    this.onChange();
  }
}
