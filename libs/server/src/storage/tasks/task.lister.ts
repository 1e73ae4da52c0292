import { A2aError, TaskState } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { EntityManager, SelectQueryBuilder } from 'typeorm';
import { Database } from '../database/database.js';
import { TaskEntity } from '../entities/task.entity.js';
import { isKey } from '../keys.js';
import { RECORD_SIZE, sizeOf, UNFOLDED_SIZE } from '../sql/fragments.js';
import type { ViewOptions } from './task.views.js';

/** A field that is left out does not narrow the list. */
export interface TaskFilter {
  agent?: string;
  /** Any of these agents. */
  agents?: string[];
  owner?: string;
  contextId?: string;
  skill?: string;
  state?: TaskState;
  changedSince?: string;
}

export interface KeyPage {
  keys: string[];
  nextPageToken: string;
}

export interface CountedPage extends KeyPage {
  totalSize: number;
}

/** What a page token holds: the last task of its page, and the count if the first page made one. */
interface Position {
  at: Date;
  key: string;
  totalSize?: number;
}

/** A page ends early once what will be shown of its tasks comes to this much. */
const PAGE_BYTES = 32 * 2 ** 20;

/** Finds tasks, most recently changed first. */
@Injectable()
export class TaskLister {
  constructor(private readonly database: Database) {}

  async page(filter: TaskFilter, size: number, pageToken?: string, view?: ViewOptions): Promise<KeyPage> {
    const { keys, last } = await this.read(filter, size, view, positionOf(pageToken));
    return { keys, nextPageToken: last ? tokenOf(last) : '' };
  }

  /** Counting takes longer the more tasks there are, so only the first page does it. */
  async countedPage(
    filter: TaskFilter,
    size: number,
    pageToken: string | undefined,
    view: ViewOptions,
  ): Promise<CountedPage> {
    const position = positionOf(pageToken);
    const { keys, last } = await this.read(filter, size, view, position);
    const totalSize = position?.totalSize ?? (position || last ? await this.count(filter) : keys.length);
    return { keys, totalSize, nextPageToken: last ? tokenOf({ ...last, totalSize }) : '' };
  }

  /** `last` is given only if more tasks follow. */
  private async read(
    filter: TaskFilter,
    size: number,
    view?: ViewOptions,
    after?: Position,
  ): Promise<{ keys: string[]; last?: Position }> {
    const rows = await this.database.orm((manager) => {
      const query = matching(manager, filter)
        .select('t.key', 'key')
        .addSelect('t.statusAt', 'at')
        .addSelect(view ? sizeIn(view) : '0', 'bytes')
        .orderBy({ 't.statusAt': 'DESC', 't.key': 'DESC' })
        .limit(size + 1);
      // Always true, but it shows the planner that two small partial indexes hold every match.
      if (filter.state && filter.state !== TaskState.Completed) {
        const running = filter.state === TaskState.Working || filter.state === TaskState.Submitted;
        query.andWhere(running ? '(t.processId IS NULL OR t.processId >= 0)' : 't.processId IS NULL');
      }
      if (after) query.andWhere('t.statusAt <= :at AND (t.statusAt, t.key) < (:at, :key)', after);
      return query.getRawMany<{ key: string; at: Date; bytes: number }>();
    });
    let bytes = 0;
    const page = rows.slice(0, size).filter((row, index) => (bytes += row.bytes) <= PAGE_BYTES || index === 0);
    return { keys: page.map(({ key }) => key), last: rows.length > page.length ? page.at(-1) : undefined };
  }

  private async count(filter: TaskFilter): Promise<number> {
    const [{ count }] = await this.database.orm((manager) =>
      matching(manager, filter).select('count(*)', 'count').getRawMany<{ count: string }>(),
    );
    return Number(count);
  }
}

function sizeIn({ historyLength, includeArtifacts = true }: ViewOptions): string {
  const ofTurns = (size: string, condition: string): string =>
    `CASE WHEN t.turn > 1 THEN (SELECT coalesce(sum(${size}), 0) FROM a2a.turn WHERE task_key = t.key AND ${condition}) ELSE 0 END`;
  const sizes = [
    RECORD_SIZE,
    ofTurns(
      sizeOf('message', 'reply'),
      historyLength === undefined ? 'true' : `t.turn - turn < ${Number(historyLength)}`,
    ),
    ...(includeArtifacts
      ? [sizeOf('t.artifacts'), UNFOLDED_SIZE, ofTurns(sizeOf('artifacts'), 'artifacts IS NOT NULL')]
      : []),
  ];
  return `CAST(${sizes.join(' + ')} AS float8)`;
}

function matching(manager: EntityManager, filter: TaskFilter): SelectQueryBuilder<TaskEntity> {
  const query = manager.createQueryBuilder(TaskEntity, 't');
  for (const field of ['agent', 'owner', 'contextId', 'skill', 'state'] as const) {
    if (filter[field] !== undefined) query.andWhere(`t.${field} = :${field}`);
  }
  if (filter.agents) query.andWhere('t.agent = ANY (:agents)');
  if (filter.changedSince) query.andWhere('t.statusAt >= :changedSince');
  return query.setParameters(filter);
}

function tokenOf({ at, key, totalSize }: Position): string {
  return Buffer.from([at.getTime(), key, totalSize].join(' ').trimEnd()).toString('base64url');
}

function positionOf(pageToken?: string): Position | undefined {
  if (!pageToken) return undefined;
  const [, time, key = '', count] =
    /^(\d{1,13}) (\S+)(?: (\d{1,9}))?$/.exec(Buffer.from(pageToken, 'base64url').toString()) ?? [];
  if (!isKey(key)) throw A2aError.invalidField('pageToken', 'is not one that a list gave');
  return { at: new Date(Number(time)), key, totalSize: count ? Number(count) : undefined };
}
