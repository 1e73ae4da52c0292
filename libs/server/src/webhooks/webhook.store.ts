import { Injectable } from '@nestjs/common';
import { IsNull, Not } from 'typeorm';
import { AgentRegistry } from '../agents/agent.registry.js';
import { columnsOf, statementBatcher } from '../storage/database/batching.js';
import { Database, type Statement } from '../storage/database/database.js';
import { RowWriter, type RowResult } from '../storage/database/row-writer.js';
import { WebhookEntity, type Webhook } from '../storage/entities/webhook.entity.js';
import { ProcessIdentity } from '../storage/process-identity.js';
import { addWebhooks, addWebhooksQueueing, claimWebhooks, saveCursors } from '../storage/sql/webhooks.sql.js';
import { WebhookSettings } from './webhooks.settings.js';

export type Cursor = Pick<WebhookEntity, 'deliveredSeq' | 'pendingSeq' | 'unsent' | 'attempts'>;

/** A webhook that this process alone may deliver, until it lets go or is taken for dead. */
export interface ClaimedWebhook extends Webhook, Cursor {
  epoch: number;
  createdAt: Date;
  failingForMs: number;
}

export interface CursorWrite extends Cursor {
  /** Whether this process goes on holding the webhook. */
  keep?: boolean;
  error?: string;
  delayMs?: number;
  stop?: 'gone' | 'given-up';
}

/** Makes a webhook that is failing, or has given up, due at once and with all of its retries before it. */
const AFRESH = { attempts: 0, error: null, failingSince: null, dueAt: null, stoppedSeq: null };

/** Every write to a webhook. Those on a notification's path are shared with other webhooks. */
@Injectable()
export class WebhookStore {
  private readonly additions = new RowWriter<unknown[]>({
    run: (rows) => this.addAll(addWebhooks, rows),
    runQueueing: (rows) => this.addAll(addWebhooksQueueing, rows),
  });
  private readonly claims = statementBatcher((taskKeys: string[]) => this.claimAll(taskKeys));
  private readonly saves = new RowWriter<unknown[], { finished: boolean }>({
    run: (rows) => this.database.query(saveCursors, columnsOf(rows)),
    bytesOf: (row) => (row[5] as string | null)?.length ?? 0,
  });

  constructor(
    private readonly settings: WebhookSettings,
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly process: ProcessIdentity,
  ) {}

  /** Adds it, or renews the one with its id. False if its task has enough, or is gone. */
  async put(webhook: Webhook): Promise<boolean> {
    return (await this.additions.write([webhook.taskKey, webhook.id, JSON.stringify(webhook)])) !== undefined;
  }

  claim(taskKey: string): Promise<ClaimedWebhook[]> {
    return this.claims.add(taskKey);
  }

  /** Undefined if the webhook has been deleted, or is no longer this process's. */
  save({ key, taskKey, epoch }: ClaimedWebhook, write: CursorWrite): Promise<{ finished: boolean } | undefined> {
    const { deliveredSeq, pendingSeq, unsent, attempts, error, delayMs, keep, stop } = write;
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
    ]);
  }

  /** Lets go of a webhook and leaves its cursor as it is stored. */
  async release({ key, epoch }: Pick<ClaimedWebhook, 'key' | 'epoch'>): Promise<void> {
    await this.database.orm((orm) => orm.update(WebhookEntity, { key, epoch }, { processId: null }));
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
    const values = [[...byTask.keys()], this.process.id, this.registry.ids];
    for (const held of await this.database.query<ClaimedWebhook>(claimWebhooks, values)) {
      byTask.get(held.taskKey)!.push(held);
    }
    return results;
  }
}
