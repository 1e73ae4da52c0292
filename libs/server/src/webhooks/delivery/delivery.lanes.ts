import { Injectable } from '@nestjs/common';
import { Subject } from 'rxjs';
import { KeyedSlots } from '../../concurrency/keyed-slots.js';
import type { WebhookEntity } from '../../storage/entities/webhook.entity.js';
import { MemoryBudget } from '../../storage/memory/memory-budget.js';
import { WebhookSettings } from '../webhooks.settings.js';

/** Beyond this, a lane's backlog stays in the database, unclaimed. */
const MAX_WAITING = 2000;
/** A claimed webhook's own objects, with the promises that it waits on. */
const CLAIM_BYTES = 3072;
/** One that was under way when this many processes died may be what killed them. */
const ALONE_FROM_TAKEOVERS = 2;

type Waiting = Pick<WebhookEntity, 'url' | 'secrets' | 'takeovers'> & { owner: string; lane: string };

/** Gives deliveries their turns. A lane is one caller's webhooks at one origin, so a slow receiver holds up only that. */
@Injectable()
export class DeliveryLanes {
  /** Fires when a lane that was full has room again. */
  readonly room = new Subject<void>();
  private readonly slots: KeyedSlots;
  private readonly singly = new KeyedSlots(1);
  private readonly lanes = new Map<string, { owner: string; size: number; isFull: boolean }>();
  private readonly concurrency: number;

  constructor(
    { push }: WebhookSettings,
    private readonly budget: MemoryBudget,
  ) {
    this.concurrency = push.concurrencyPerOrigin;
    this.slots = new KeyedSlots(this.concurrency);
  }

  /** The lanes and the owners of which no more should be claimed for now. */
  get full(): string[] {
    const names = new Set<string>();
    for (const [name, { owner, isFull }] of this.lanes) {
      if (isFull) names.add(name);
      if (!this.budget.hasRoomFor(owner)) names.add(owner);
    }
    return [...names];
  }

  async run<T>(webhook: Waiting, origin: string, work: () => Promise<T>): Promise<T> {
    const { owner, url, secrets, takeovers } = webhook;
    const lane = this.lanes.get(webhook.lane) ?? { owner, size: 0, isFull: false };
    this.lanes.set(webhook.lane, lane);
    if (++lane.size >= this.concurrency + MAX_WAITING) lane.isFull = true;
    // It is in memory already. If this is refused, its owner is among the full ones.
    const claim = this.budget.open(owner, { mayOverdraw: false });
    claim.tryTake(CLAIM_BYTES + 2 * url.length + (secrets?.length ?? 0));
    // A lane's name has the origin as it was spelled, which must not get around the cap.
    const key = `${owner} ${origin}`;
    try {
      return await this.slots.run(key, takeovers < ALONE_FROM_TAKEOVERS ? work : () => this.alone(key, owner, work));
    } finally {
      claim.release();
      if (--lane.size === 0) this.lanes.delete(webhook.lane);
      if (lane.isFull && lane.size <= MAX_WAITING / 2) {
        lane.isFull = false;
        this.room.next();
      }
    }
  }

  /** With no other suspect beside it. Owners take turns, and so do each owner's lanes. */
  private alone<T>(lane: string, owner: string, work: () => Promise<T>): Promise<T> {
    const { singly } = this;
    return singly.run(`lane ${lane}`, () => singly.run(`owner ${owner}`, () => singly.run('process', work)));
  }
}
