import type { Budget } from '../../concurrency/budget.js';
import type { Hold } from '../../concurrency/hold.js';
import { costOf } from '../../storage/memory/costs.js';
import type { QueuedTask } from '../../storage/queues/task-lines.js';

/** How long a line that has no room is left out, unless one of its runs ends. */
const REST_MS = 250;
/** How long memory is waited for, before the worker looks whether the task is still there. */
const WAIT_MS = 5000;
/** How long it is kept for a task that has no slot. Those who have the slots may need it in order to finish. */
const KEEP_MS = 1000;
/** What the runs of one line may take of the budget. They may wait for their owner's other tasks, which need the rest. */
const MOST_FOR_ONE_LINE = 1 / 2;
/** A task that takes more of the budget than this may never fit beside others, and waits for the overdraft. */
const ORDINARY = 1 / 3;
/** What a run counts for beside its content. */
const RUN_BYTES = 8192;

export interface Reservation {
  hold: Hold;
  /** What may be read without the budget's counting it. */
  credit?: number;
}

/** Gets memory for tasks before they are claimed. A line whose next task has to wait is left out meanwhile. */
export class Reservations {
  private readonly resting = new Map<string, NodeJS.Timeout>();
  private readonly waiting = new Map<string, Hold>();
  /** What the tasks that were taken, and have not ended, count for: by their lines, and by their queues. */
  private readonly taken = new Map<string, number>();
  /** By the key of the task. */
  private readonly granted = new Map<string, Hold>();

  constructor(
    private readonly budget: Budget,
    private readonly onChange: () => void,
  ) {}

  get linesLeftOut(): string[] {
    return [...this.resting.keys(), ...this.waiting.keys()];
  }

  /** The memory for the task's content, or else its line is left out. A task that gets it has to be ended. */
  take(task: QueuedTask): Reservation | undefined {
    const hold = this.granted.get(task.key);
    const reservation = hold ? { hold } : this.reserve(task);
    this.granted.delete(task.key);
    if (reservation) this.count(task, +1);
    return reservation;
  }

  end(task: QueuedTask): void {
    this.count(task, -1);
  }

  rest(line: string): void {
    if (!this.resting.has(line)) this.resting.set(line, setTimeout(() => this.endRest(line), REST_MS).unref());
  }

  endRest(line: string): void {
    clearTimeout(this.resting.get(line));
    if (this.resting.delete(line)) this.onChange();
  }

  releaseAll(): void {
    for (const hold of [...this.waiting.values(), ...this.granted.values()]) hold.release();
  }

  /**
   * Blocking sends, and runs that have delegated, hold memory until a queued task has run. So a skill with nothing running
   * begins one task even without any, and leaves the overdraft to the tasks that this one may wait for.
   */
  private reserve(task: QueuedTask): Reservation | undefined {
    const { line, owner, size } = task;
    if (this.resting.has(line) || this.waiting.has(line)) return undefined;
    const { budget } = this;
    const hold = budget.open(owner, { isAwaited: true });
    const [cost, taken] = [Math.min(costOf(size), Math.floor(budget.largest)), this.taken.get(line)];
    const hasRoom = !taken || (taken + cost <= budget.capacity * MOST_FOR_ONE_LINE && budget.hasRoomFor(owner, hold));
    if (hasRoom && hold.tryTake(cost)) return { hold };
    const credit = budget.capacity * ORDINARY;
    if (cost <= credit && !this.taken.has(task.queue)) return { hold, credit };
    if (taken || cost <= credit) this.rest(line);
    else void this.waitFor(task, hold, cost);
    return undefined;
  }

  private count({ line, queue, size }: QueuedTask, sign: number): void {
    for (const name of [line, queue]) {
      const taken = (this.taken.get(name) ?? 0) + sign * (costOf(size) + RUN_BYTES);
      if (taken > 0) this.taken.set(name, taken);
      else this.taken.delete(name);
    }
  }

  private async waitFor({ key, line }: QueuedTask, hold: Hold, cost: number): Promise<void> {
    this.waiting.set(line, hold);
    hold.patienceMs = WAIT_MS;
    try {
      await hold.take(cost);
      hold.patienceMs = undefined;
      this.granted.set(key, hold);
      setTimeout(() => this.granted.get(key) === hold && this.granted.delete(key) && hold.release(), KEEP_MS).unref();
    } catch {
      hold.release();
    }
    this.waiting.delete(line);
    this.onChange();
  }
}
