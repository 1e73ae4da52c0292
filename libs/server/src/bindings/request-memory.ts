import { A2aError, countJsonValues } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { Authenticator } from '../auth/authenticator.js';
import { ownerOf } from '../auth/caller.js';
import { ShortOfMemory, SMALL_BYTES, type Hold } from '../concurrency/hold.js';
import { ExecutionContextHost } from '../nest/internals.js';
import { costOf } from '../storage/memory/costs.js';
import { MemoryBudget } from '../storage/memory/memory-budget.js';
import { BindingSettings } from './bindings.settings.js';

/** The owner of what is read before the app's own authentication has run. No caller's name can be this. */
export const UNIDENTIFIED = 'unidentified';

/** What Node takes of anyone's headers. A body of no more than that is read before its sender is known, too. */
export const SHORT_BYTES = 16 * 1024;

/** How long a large request or reply waits for memory. */
const PATIENCE_MS = 10_000;
/** A request's own objects, with those of its connection. */
const REQUEST_BYTES = 12 * 1024;

/** What one request draws on the budget, for itself and for its reply. */
export interface RequestHolds {
  requestMemory: Hold;
  memory: Hold;
}

/** How every binding pays for its requests. */
@Injectable()
export class RequestMemory {
  constructor(
    private readonly settings: BindingSettings,
    private readonly budget: MemoryBudget,
    private readonly authenticator: Authenticator,
  ) {}

  /** Undefined if the credentials are wrong. The app's own authentication may need the body, and has to come after it. */
  async ownerByHeaders(request: { headers: object }): Promise<string | undefined> {
    if (!this.authenticator.isBuiltIn) return UNIDENTIFIED;
    try {
      return ownerOf(await this.authenticator.identify(new ExecutionContextHost([request])));
    } catch {
      return undefined;
    }
  }

  /** A request may stay open for as long as its task runs, so it must leave the overdraft to that run. */
  open(owner: string, { patienceMs }: { patienceMs?: number } = { patienceMs: PATIENCE_MS }): Hold {
    return this.budget.open(owner, { patienceMs, mayOverdraw: false });
  }

  /** Of a request with such a body, whose bytes are kept too. It throws if the body has too many values. */
  costOf(bytes: number, values = 0): number {
    const { jsonValues } = this.settings.limits;
    if (values <= jsonValues) return REQUEST_BYTES + bytes + costOf(bytes, values);
    throw new A2aError('REQUEST_TOO_LARGE', `The request has more than the limit of ${jsonValues} JSON values`);
  }

  costOfJson(json: string): number {
    return this.costOf(json.length, countJsonValues(json));
  }

  /** What to reserve for a body of unknown length, of which so much has come. */
  costAhead(received: number, most = this.settings.limits.bodyBytes): number {
    return this.costOf(Math.min(received * 4, most));
  }

  /** Brings a hold to what is now known to be the cost, or throws. */
  resize(hold: Hold, cost: number): void {
    if (cost <= hold.bytes) hold.give(hold.bytes - cost);
    else if (!hold.tryTake(cost - hold.bytes)) throw new ShortOfMemory();
  }

  /**
   * The same, but it waits for a large amount. A request that waited for a small one would take as much meanwhile. It
   * goes to the back of the line with next to nothing, or two that each need more would wait for each other.
   */
  async resizeInTime(hold: Hold, cost: number): Promise<void> {
    if (cost - hold.bytes <= SMALL_BYTES) return this.resize(hold, cost);
    if (hold.tryTake(cost - hold.bytes)) return;
    // What its connection's buffers take.
    this.resize(hold, this.costOf(SHORT_BYTES));
    await hold.take(cost - hold.bytes);
  }

  /** For a request that has been read, and whose caller is known. `held` is what was taken for it before. */
  admit(owner: string, cost = this.costOf(0), held?: Hold): RequestHolds {
    const requestMemory = held?.bytes ? held : this.open(owner);
    if (!this.budget.transfer(requestMemory, owner)) throw new ShortOfMemory();
    this.resize(requestMemory, cost);
    return { requestMemory, memory: this.budget.open(owner, { patienceMs: PATIENCE_MS }) };
  }
}

export function releaseAll({ requestMemory, memory }: RequestHolds): void {
  requestMemory.release();
  memory.release();
}
