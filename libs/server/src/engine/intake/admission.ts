import { A2aError } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { Subject } from 'rxjs';
import { ShortOfMemory, SMALL_BYTES } from '../../concurrency/hold.js';
import { KeyedSlots } from '../../concurrency/keyed-slots.js';
import { MemoryBudget } from '../../storage/memory/memory-budget.js';
import { TaskWriter } from '../../storage/tasks/task.writer.js';
import type { Call } from '../call.js';
import { EngineSettings } from '../engine.settings.js';
import { noPlace, SHARE_OF_BEGUN_WORK, TaskRunner } from '../runs/task.runner.js';
import { Overload } from './overload.js';

/** A caller's new tasks stop at nine tenths of the places, which leaves some for its answers too. */
const SHARE = 9;
const LOOK_AGAIN_MS = 20;

// Made once, since a stack trace is much of what a refusal costs.
export const OVERLOADED = A2aError.unavailable('The agent is overloaded. Try again shortly');
const SHORT_OF_MEMORY = new ShortOfMemory();

/** Decides whether this process takes on a new task. Answers, reads and cancels do not come here. */
@Injectable()
export class Admission {
  /** Fires for each new task that is refused because of an overload. */
  readonly shed = new Subject<void>();
  private readonly overload: Overload;
  private readonly noPlace: A2aError;
  /** Of each owner's calls that wait, only the first keeps looking. */
  private readonly lines = new KeyedSlots(1);

  constructor(
    { limits }: EngineSettings,
    private readonly runner: TaskRunner,
    private readonly budget: MemoryBudget,
    private readonly writer: TaskWriter,
  ) {
    this.noPlace = noPlace(runner.places);
    this.overload = new Overload(limits.overloadMs);
  }

  get isOverloaded(): boolean {
    return this.overload.isLasting(this.writer.backlog);
  }

  /** For an overloaded process: whether it refuses a new task of this owner, which is then counted. */
  sheds(owner: string): boolean {
    if (this.runner.places.isModest(owner)) return false;
    this.shed.next();
    return true;
  }

  /** The error that this call's new task gets now, if it gets one. */
  refusalFor({ memory: { owner }, requestMemory, waitsForRoom }: Call): A2aError | undefined {
    const { places } = this.runner;
    if (this.isOverloaded && (waitsForRoom ? !places.isModest(owner) : this.sheds(owner))) return OVERLOADED;
    // The app's own call may come from a run, which keeps its place and its memory until the call is done.
    if (!places.hasRoomFor(owner, waitsForRoom ? SHARE_OF_BEGUN_WORK : SHARE)) return this.noPlace;
    // The app's own call has waited for its memory. A large request was given its own by the same rule as this.
    const hasMemory = waitsForRoom || (requestMemory?.bytes ?? 0) > SMALL_BYTES || this.budget.hasRoomFor(owner);
    return hasMemory ? undefined : SHORT_OF_MEMORY;
  }

  /** Calls `begin` once there is room, after the owner's earlier calls. It rejects if there is none in time. */
  async whenThereIsRoom<T>(call: Call, begin: () => Promise<T>): Promise<T> {
    const { owner, patienceMs = Infinity } = call.memory;
    const deadline = performance.now() + patienceMs;
    const { begun } = await this.lines.run(owner, async () => {
      for (let refusal; this.runner.isOpen && (refusal = this.refusalFor(call)); await sleep(LOOK_AGAIN_MS)) {
        if (performance.now() > deadline) throw refusal;
      }
      return { begun: begin() };
    });
    return begun;
  }
}
