import { Injectable } from '@nestjs/common';
import { Any, IsNull, Not } from 'typeorm';
import { AgentRegistry } from '../agents/agent.registry.js';
import type { Hold } from '../concurrency/hold.js';
import { byPosition, columnsOf, statementBatcher } from '../storage/database/batching.js';
import { Database, type Statement } from '../storage/database/database.js';
import { RowWriter, type RowResult } from '../storage/database/row-writer.js';
import { WebhookEntity, type Webhook } from '../storage/entities/webhook.entity.js';
import { batchedReads, readWithin, type Sized } from '../storage/memory/read-within.js';
import { ProcessIdentity } from '../storage/process-identity.js';
import {
  addWebhooks,
  addWebhooksQueueing,
  claimWebhooks,
  readUnsent,
  saveCursors,
} from '../storage/sql/webhooks.sql.js';
import { DeliveryLanes } from './delivery/delivery.lanes.js';
import { WebhookSettings } from './webhooks.settings.js';

export type Cursor = Pick<WebhookEntity, 'deliveredSeq' | 'pendingSeq' | 'attempts'>;

/** A webhook that this process alone may deliver, until it lets go or is taken for dead. */
export interface ClaimedWebhook
  extends Webhook, Cursor, Pick<WebhookEntity, 'era' | 'epoch' | 'takeovers' | 'createdAt'> {
  /** Its task's. */
  owner: string;
  lane: string;
  hasUnsent: boolean;
  failingForMs: number;
}

export interface CursorWrite extends Cursor {
  /** Whether this process goes on holding the webhook. */
  keep?: boolean;
  /** Without it, what is stored for the pending range stays. */
  unsent?: string;
  /** Without it, the count stays while the webhook is held, and ends when it is let go. */
  takeovers?: number;
  error?: string;
  delayMs?: number;
  stop?: 'gone' | 'given-up';
}

type Unsent = Sized & Pick<WebhookEntity, 'unsent'> & { n: number };

/** Makes a webhook that is failing, or has given up, due at once and with all of its retries before it. */
const AFRESH = { attempts: 0, takeovers: 0, error: null, failingSince: null, dueAt: null, stoppedSeq: null };

/** Every write to a webhook. Those on a notification's path are shared with other webhooks. */
@Injectable()
export class WebhookStore {
  private readonly additions = new RowWriter<unknown[]>({
    run: (rows) => this.addAll(addWebhooks, rows),
    runQueueing: (rows) => this.addAll(addWebhooksQueueing, rows),
  });
  private readonly claims = statementBatcher((taskKeys: string[]) => this.claimAll(taskKeys));
  private readonly unsentReads = batchedReads(async (rows: unknown[][], allowance) =>
    byPosition(await this.database.query<Unsent>(readUnsent, [...columnsOf(rows), allowance])),
  );
  private readonly saves = new RowWriter<unknown[], { finished: boolean }>({
    run: (rows) => this.database.query(saveCursors, columnsOf(rows)),
    bytesOf: (row) => (row[5] as string | undefined)?.length ?? 0,
  });

  constructor(
    private readonly settings: WebhookSettings,
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly process: ProcessIdentity,
    private readonly lanes: DeliveryLanes,
  ) {}

  /** Adds it, or renews the one with its id. False if its task has enough, or is gone. */
  async put(webhook: Webhook): Promise<boolean> {
    return (await this.additions.write([webhook.taskKey, webhook.id, JSON.stringify(webhook)])) !== undefined;
  }

  claim(taskKey: string): Promise<ClaimedWebhook[]> {
    return this.claims.add(taskKey);
  }

  /** Undefined if the webhook is no longer this process's. */
  async unsent({ key, epoch, era }: ClaimedWebhook, hold: Hold): Promise<string | undefined> {
    const found = await readWithin(
      hold,
      (allowance) => this.unsentReads([key, epoch, era], allowance),
      ({ unsent }) => [unsent],
    );
    return found?.unsent ?? undefined;
  }

  /** Undefined if the webhook has been deleted, or is no longer this process's. */
  save({ key, taskKey, epoch, era }: ClaimedWebhook, write: CursorWrite): Promise<{ finished: boolean } | undefined> {
    const { deliveredSeq, pendingSeq, unsent, attempts, error, delayMs, keep, stop, takeovers } = write;
    return this.saves.write([
      key,
      taskKey,
      epoch,
      deliveredSeq,
      pendingSeq,
      unsent,
      attempts,
      error,
      delayMs,
      keep,
      stop,
      era,
      takeovers ?? (keep ? undefined : 0),
    ]);
  }

  /** Lets go of webhooks, or of one claim of one, and leaves their cursors as they are stored. */
  async release(keys: string[], epoch?: number): Promise<void> {
    const held = { key: Any(keys), processId: this.process.id, ...(epoch !== undefined && { epoch }) };
    await this.database.orm((orm) => orm.update(WebhookEntity, held, { processId: null, takeovers: 0 }));
  }

  /** Oldest first. */
  ofTask(taskKey: string): Promise<Webhook[]> {
    const select = { key: true, taskKey: true, id: true, dialect: true, url: true, issuer: true, secrets: true };
    return this.database.orm((orm) => orm.find(WebhookEntity, { select, where: { taskKey }, order: { key: 'ASC' } }));
  }

  /** The key of the webhook's task, or undefined if there is no such webhook or it is not failing. */
  revive(key: string): Promise<string | undefined> {
    return this.database.orm(async (orm) => {
      const update = orm.createQueryBuilder().update(WebhookEntity).set(AFRESH);
      const { raw } = await update
        .where({ key, failingSince: Not(IsNull()) })
        .returning('task_key')
        .execute();
      return (raw as { task_key: string }[]).at(0)?.task_key;
    });
  }

  async remove(where: { taskKey: string; id: string }): Promise<void> {
    await this.database.orm((orm) => orm.delete(WebhookEntity, where));
  }

  private addAll(statement: Statement, rows: unknown[][]): Promise<RowResult<object>[]> {
    return this.database.query(statement, [...columnsOf(rows), this.settings.push.configsPerTask]);
  }

  private async claimAll(taskKeys: string[]): Promise<ClaimedWebhook[][]> {
    const results = taskKeys.map((): ClaimedWebhook[] => []);
    const byTask = new Map(taskKeys.map((key, index) => [key, results[index]]));
    const values = [
      [...byTask.keys()],
      this.process.id,
      this.registry.ids,
      this.settings.push.timeoutMs,
      this.lanes.full,
    ];
    for (const held of await this.database.query<ClaimedWebhook>(claimWebhooks, values)) {
      byTask.get(held.taskKey)!.push(held);
    }
    return results;
  }
}
