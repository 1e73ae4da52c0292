import { Injectable, Logger } from '@nestjs/common';
import type { Hold } from '../../concurrency/hold.js';
import { Pending } from '../../concurrency/pending.js';
import { succeedsWithin } from '../../concurrency/within.js';
import { isOutage, throughOutage } from '../../storage/database/outage.js';
import { MemoryBudget } from '../../storage/memory/memory-budget.js';
import { ProcessIdentity } from '../../storage/process-identity.js';
import { Queues } from '../../storage/queues/queues.js';
import { Commits } from '../../storage/tasks/commits.js';
import { WebhookStore, type ClaimedWebhook, type CursorWrite } from '../webhook.store.js';
import { WebhookSettings } from '../webhooks.settings.js';
import { DeliveryLanes } from './delivery.lanes.js';
import { DeliveryRunner } from './delivery.runner.js';
import { WebhookHttp } from './webhook.http.js';

const QUEUE = 'a2a.webhooks';

/** A job only claims, so many of them share a statement. */
const JOB_CONCURRENCY = 200;
const LAST_DELIVERIES_MS = 1000;
const HANDOVER_MS = 300;

/**
 * Gets webhooks moving. A process that runs queued work makes first attempts itself, as soon as it has committed the
 * events. The queue carries retries, and everything from a process in the `api` role.
 */
@Injectable()
export class DeliveryScheduler {
  private readonly logger = new Logger('A2aWebhooks');
  /** The webhooks that this process has claimed, each with the memory of its delivery. */
  private readonly held = new Map<string, Hold>();
  private readonly inProgress = new Pending();
  private stopped = false;

  constructor(
    private readonly settings: WebhookSettings,
    private readonly store: WebhookStore,
    private readonly lanes: DeliveryLanes,
    private readonly budget: MemoryBudget,
    private readonly runner: DeliveryRunner,
    private readonly http: WebhookHttp,
    private readonly queues: Queues,
    private readonly process: ProcessIdentity,
    commits: Commits,
  ) {
    commits.local.subscribe(({ task, pushed }) => pushed && this.wake(task.key));
  }

  private get delivers(): boolean {
    return this.settings.role !== 'api';
  }

  start(): void {
    if (!this.delivers) return;
    this.queues.work<{ taskKey: string }>(QUEUE, { concurrency: JOB_CONCURRENCY }, ({ data }) =>
      this.track(this.claim(data.taskKey)),
    );
  }

  /** What has not gone out by then is handed back, so that it does not count as a takeover. */
  async stop(): Promise<void> {
    await succeedsWithin(LAST_DELIVERIES_MS, this.inProgress.settled());
    this.stopped = true;
    const unfinished = [...this.held.keys()];
    for (const hold of this.held.values()) hold.release();
    await this.http.close();
    if (unfinished.length > 0) await succeedsWithin(HANDOVER_MS, this.store.release(unfinished));
  }

  holds(key: string): boolean {
    return this.held.has(key);
  }

  /** Moves those of a task's webhooks that are behind. If this is lost, the sweep does it. */
  wake(taskKey: string): void {
    if (!this.settings.push.isEnabled) return;
    void this.track(this.delivers ? this.claim(taskKey) : this.queues.add(QUEUE, { taskKey }, {}));
  }

  private async claim(taskKey: string): Promise<void> {
    if (!this.stopped) for (const webhook of await this.store.claim(taskKey)) void this.track(this.deliver(webhook));
  }

  private async deliver(webhook: ClaimedWebhook): Promise<void> {
    const { key, owner } = webhook;
    const url = new URL(webhook.url);
    const { rejoinedAt } = this.process;
    const hold = this.budget.open(owner);
    this.held.set(key, hold);
    const isHeld = (): boolean => !this.stopped && this.process.rejoinedAt === rejoinedAt;
    try {
      const write = await this.lanes.run(webhook, url.origin, () =>
        this.runner.deliver({ webhook, url, hold, isHeld }).finally(() => hold.release()),
      );
      if (write) await this.release(webhook, write);
    } finally {
      if (this.held.get(key) === hold) this.held.delete(key);
    }
  }

  private async release(webhook: ClaimedWebhook, write: CursorWrite): Promise<void> {
    const { key, taskKey, epoch } = webhook;
    const saved = await throughOutage(
      () => this.store.save(webhook, write),
      () => !this.stopped,
    );
    if (!saved || saved.finished || write.stop) return;
    // Whoever committed while the webhook was held could not claim it, so its holder looks again afterwards.
    if (write.delayMs === undefined) this.wake(taskKey);
    else void this.queues.add(QUEUE, { taskKey }, { jobId: `${key}_${epoch}`, delay: Math.ceil(write.delayMs) });
  }

  /** A failure leaves the cursor as it is stored, for the sweep to find. */
  private track(work: Promise<void>): Promise<void> {
    return this.inProgress.track(work).catch((error: unknown) => {
      if (!this.stopped && !isOutage(error)) this.logger.error(error);
    });
  }
}
