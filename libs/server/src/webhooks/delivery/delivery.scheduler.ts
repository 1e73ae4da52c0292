import { Injectable, Logger } from '@nestjs/common';
import { Pending } from '../../concurrency/pending.js';
import { succeedsWithin } from '../../concurrency/within.js';
import { isOutage, throughOutage } from '../../storage/database/outage.js';
import { ProcessIdentity } from '../../storage/process-identity.js';
import { Queues } from '../../storage/queues/queues.js';
import { Commits } from '../../storage/tasks/commits.js';
import { WebhookStore, type ClaimedWebhook, type CursorWrite } from '../webhook.store.js';
import { WebhookSettings } from '../webhooks.settings.js';
import { DeliveryRunner } from './delivery.runner.js';
import { OriginSlots } from './origin-slots.js';
import { WebhookHttp } from './webhook.http.js';

const QUEUE = 'a2a.webhooks';

/** A job only claims, so many of them share a statement. */
const JOB_CONCURRENCY = 200;
const CROWDED_PAUSE_MS = 5000;
const LAST_DELIVERIES_MS = 1000;

/**
 * Gets webhooks moving. A process that runs queued work makes first attempts itself, as soon as it has committed the
 * events. The queue carries retries, and everything from a process in the `api` role.
 */
@Injectable()
export class DeliveryScheduler {
  private readonly logger = new Logger('A2aWebhooks');
  private readonly origins: OriginSlots;
  private readonly held = new Map<string, ClaimedWebhook>();
  private readonly inProgress = new Pending();
  private stopped = false;

  constructor(
    private readonly settings: WebhookSettings,
    private readonly store: WebhookStore,
    private readonly runner: DeliveryRunner,
    private readonly http: WebhookHttp,
    private readonly queues: Queues,
    private readonly process: ProcessIdentity,
    commits: Commits,
  ) {
    this.origins = new OriginSlots(settings.push.concurrencyPerOrigin);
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

  /** What has not gone out by then is taken up by another process, once this one has left. */
  async stop(): Promise<void> {
    await succeedsWithin(LAST_DELIVERIES_MS, this.inProgress.settled());
    this.stopped = true;
    await this.http.close();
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
    this.held.set(webhook.key, webhook);
    try {
      const write = await this.deliverInTurn(webhook);
      if (write) await this.release(webhook, write);
    } finally {
      if (this.held.get(webhook.key) === webhook) this.held.delete(webhook.key);
    }
  }

  private async deliverInTurn(webhook: ClaimedWebhook): Promise<CursorWrite | undefined> {
    const url = new URL(webhook.url);
    if (this.origins.isCrowded(url.origin)) return { ...webhook, delayMs: CROWDED_PAUSE_MS * (1 + Math.random()) };
    const { rejoinedAt } = this.process;
    const isHeld = (): boolean => !this.stopped && this.process.rejoinedAt === rejoinedAt;
    return this.origins.run(url.origin, async (waited) => {
      // It may have been deleted while it waited.
      if (waited && !(await this.store.save(webhook, { ...webhook, keep: true }))) return undefined;
      return this.runner.deliver(webhook, url, isHeld);
    });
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
