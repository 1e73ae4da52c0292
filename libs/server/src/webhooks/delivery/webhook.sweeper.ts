import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import { Membership } from '../../storage/liveness/membership.js';
import { Routine } from '../../concurrency/routine.js';
import { Database } from '../../storage/database/database.js';
import { ProcessIdentity } from '../../storage/process-identity.js';
import { sweepWebhooks } from '../../storage/sql/webhooks.sql.js';
import { WebhookStore } from '../../storage/webhooks/webhook.store.js';
import { Courier } from './delivery.scheduler.js';

const SWEEP_MS = 2000;
const FIRST_KEY = '00000000-0000-0000-0000-000000000000';

interface Found {
  key: string;
  taskKey: string;
  epoch: number;
  isOwn: boolean | null;
  shouldMove: boolean;
  endsPage: boolean;
}

/** Finds the cursors that Postgres says should be moving and are not. A round reads one page of the open ones. */
@Injectable()
export class WebhookSweeper {
  readonly routine = new Routine('A2aWebhooks', SWEEP_MS, () => this.sweep());
  private after = FIRST_KEY;
  /** Webhooks that this process held without delivering them at the last round, as after a claim whose outcome was lost. */
  private strays: Found[] = [];

  constructor(
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly process: ProcessIdentity,
    private readonly store: WebhookStore,
    private readonly courier: Courier,
    membership: Membership,
  ) {
    membership.deaths.subscribe(() => this.routine.hurry());
  }

  private async sweep(): Promise<void> {
    for (const stray of this.strays.filter(({ key }) => !this.courier.holds(key))) await this.store.release(stray);
    const found = await this.database.query<Found>(sweepWebhooks, [this.after, this.process.id, this.registry.ids]);
    this.strays = found.filter(({ key, isOwn }) => isOwn && !this.courier.holds(key));
    this.after = found.find(({ endsPage }) => endsPage)?.key ?? FIRST_KEY;
    for (const { taskKey, shouldMove } of found) if (shouldMove) this.courier.wake(taskKey);
  }
}
