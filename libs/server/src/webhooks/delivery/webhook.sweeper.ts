import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import type { Routine } from '../../concurrency/routine.js';
import { Database } from '../../storage/database/database.js';
import { Membership } from '../../storage/liveness/membership.js';
import { Strays } from '../../storage/liveness/strays.js';
import { ProcessIdentity } from '../../storage/process-identity.js';
import { sweepWebhooks } from '../../storage/sql/webhooks.sql.js';
import { WebhookStore } from '../webhook.store.js';
import { WebhookSettings } from '../webhooks.settings.js';
import { DeliveryLanes } from './delivery.lanes.js';
import { DeliveryScheduler } from './delivery.scheduler.js';

const FIRST_KEY = '00000000-0000-0000-0000-000000000000';

interface Found {
  key: string;
  taskKey: string;
  epoch: number;
  isOwn: boolean | null;
  shouldMove: boolean;
  endsPage: boolean;
}

/** Finds the webhooks that Postgres says should be moving and are not. A round reads one page of the open ones. */
@Injectable()
export class WebhookSweeper {
  readonly routine: Routine;
  private after = FIRST_KEY;
  private readonly strays = new Strays(
    ({ key }) => this.scheduler.holds(key),
    ({ key, epoch }) => this.store.release([key], epoch),
  );

  constructor(
    private readonly settings: WebhookSettings,
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly process: ProcessIdentity,
    private readonly store: WebhookStore,
    private readonly scheduler: DeliveryScheduler,
    private readonly lanes: DeliveryLanes,
    membership: Membership,
  ) {
    this.routine = membership.sweeping('A2aWebhooks', () => this.sweep());
    lanes.room.subscribe(() => this.routine.hurry());
  }

  private async sweep(): Promise<void> {
    const values = [this.after, this.process.id, this.registry.ids, this.settings.push.timeoutMs, this.lanes.full];
    const found = await this.database.query<Found>(sweepWebhooks, values);
    await this.strays.look(found.filter(({ isOwn }) => isOwn));
    this.after = found.find(({ endsPage }) => endsPage)?.key ?? FIRST_KEY;
    for (const { taskKey, shouldMove } of found) if (shouldMove) this.scheduler.wake(taskKey);
  }
}
