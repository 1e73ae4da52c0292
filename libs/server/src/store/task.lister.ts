import { A2aError, TaskState } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { EntityManager, SelectQueryBuilder } from 'typeorm';
import { Database } from '../database/database.js';
import { TaskEntity } from './entities/task.entity.js';
import { isKey } from './keys.js';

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

/** Counting stops here, so that a page costs the same however many tasks there are. */
const COUNT_CAP = 1000;

/** A page ends early once its tasks come to this much. */
const PAGE_BYTES = 32 * 2 ** 20;

/** Finds tasks, most recently changed first. */
@Injectable()
export class TaskLister {
  constructor(private readonly database: Database) {}

  async page(filter: TaskFilter, size: number, pageToken?: string): Promise<KeyPage> {
    const position = pageToken && positionOf(pageToken);
    const rows = await this.database.orm((manager) => {
      const query = matching(manager, filter)
        .addSelect('t.statusAt', 'at')
        .addSelect('t.outputBytes + octet_length(t.message)', 'bytes')
        .addOrderBy('t.key', 'DESC')
        .limit(size + 1);
      if (position) query.andWhere('t.statusAt <= :at AND (t.statusAt, t.key) < (:at, :key)', position);
      return query.getRawMany<{ key: string; at: Date; bytes: number }>();
    });
    let bytes = 0;
    const page = rows.slice(0, size).filter((row, index) => (bytes += row.bytes) <= PAGE_BYTES || index === 0);
    const last = rows.length > page.length ? page.at(-1) : undefined;
    return {
      keys: page.map(({ key }) => key),
      nextPageToken: last ? Buffer.from(`${last.at.getTime()} ${last.key}`).toString('base64url') : '',
    };
  }

  count(filter: TaskFilter): Promise<number> {
    return this.database.orm(async (manager) => {
      const [matches, values] = matching(manager, filter).limit(COUNT_CAP).getQueryAndParameters();
      const [{ count }] = await manager.query<[{ count: number }]>(`SELECT count(*)::int FROM (${matches}) m`, values);
      return count;
    });
  }
}

function matching(manager: EntityManager, filter: TaskFilter): SelectQueryBuilder<TaskEntity> {
  const query = manager.createQueryBuilder(TaskEntity, 't').select('t.key', 'key').orderBy('t.statusAt', 'DESC');
  for (const field of ['agent', 'owner', 'contextId', 'skill', 'state'] as const) {
    if (filter[field] !== undefined) query.andWhere(`t.${field} = :${field}`);
  }
  if (filter.agents) query.andWhere('t.agent = ANY (:agents)');
  if (filter.changedSince) query.andWhere('t.statusAt >= :changedSince');
  // Always true, but it shows the planner that two small partial indexes hold every match.
  if (filter.state && filter.state !== TaskState.Completed) {
    const running = filter.state === TaskState.Working || filter.state === TaskState.Submitted;
    query.andWhere(running ? '(t.processId IS NULL OR t.processId >= 0)' : 't.processId IS NULL');
  }
  return query.setParameters(filter);
}

function positionOf(pageToken: string): { at: Date; key: string } {
  const [time, key = ''] = Buffer.from(pageToken, 'base64url').toString().split(' ');
  if (!/^\d{1,13}$/.test(time) || !isKey(key)) throw A2aError.invalidField('pageToken', 'is not one that a list gave');
  return { at: new Date(Number(time)), key };
}
