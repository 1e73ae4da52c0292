import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { ShortOfMemory } from '../concurrency/hold.js';
import { KeyedSlots } from '../concurrency/keyed-slots.js';
import { Pending } from '../concurrency/pending.js';
import type { RequestShare } from '../engine/call.js';
import { EngineSettings } from '../engine/engine.settings.js';
import { MemoryBudget } from '../storage/memory/memory-budget.js';

const LOOK_AGAIN_MS = 20;

/**
 * Has the app's own messages wait for memory. Their senders may be runs that hold all of their owner's share until they
 * are answered, so one message at a time to each of an owner's skills goes without.
 */
@Injectable()
export class MessageMemory {
  private readonly lines = new KeyedSlots(1);
  /** The lines that have a message under way which was not counted. */
  private readonly uncounted = new Set<string>();

  constructor(
    private readonly settings: EngineSettings,
    private readonly budget: MemoryBudget,
  ) {}

  /** It waits for as long as the plain tasks that have the memory may run. */
  spend<T>(owner: string, skill: string, cost: number, send: (share: RequestShare) => Promise<T>): Promise<T> {
    const line = `${owner} ${skill}`;
    const deadline = performance.now() + this.settings.limits.turnMs;
    return this.budget.lend(owner, { mayOverdraw: false, isAwaited: true }, async (hold) => {
      const take = (): boolean => this.budget.hasRoomFor(owner, hold) && hold.tryTake(cost);
      const takeInTurn = async (): Promise<boolean> => {
        for (; !take(); await sleep(LOOK_AGAIN_MS)) {
          if (!this.uncounted.has(line)) {
            this.uncounted.add(line);
            return false;
          }
          if (performance.now() > deadline) throw new ShortOfMemory();
        }
        return true;
      };
      return take() || (await this.lines.run(line, takeInTurn)) ? send(hold) : this.sendUncounted(line, send);
    });
  }

  /** The line's next message waits for this one's reply, and for its run. */
  private sendUncounted<T>(line: string, send: (share: RequestShare) => Promise<T>): Promise<T> {
    const uses = new Pending();
    const sent = uses.track(send({ bytes: 0, during: (work) => uses.track(work) }));
    void uses.settled().then(() => this.uncounted.delete(line));
    return sent;
  }
}
