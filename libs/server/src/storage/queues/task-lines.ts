import { Injectable } from '@nestjs/common';
import { columnsOf, statementBatcher } from '../database/batching.js';
import { Database } from '../database/database.js';
import { countInLine, findBusySkills, findNext, joinLines } from '../sql/lines.sql.js';
import type { TaskHead } from '../tasks/task-record.js';

export type SkillName = Pick<TaskHead, 'agent' | 'skill'>;

/** What a worker knows of a task before it claims it. */
export interface QueuedTask extends Pick<TaskHead, 'key' | 'epoch' | 'owner' | 'takeovers'> {
  /** Names its agent and its skill. */
  queue: string;
  /** Names those, and its owner. */
  line: string;
  /** Lower for one that has waited longer. */
  place: number;
  /** Of its content, in bytes. */
  size: number;
}

export interface LineSearch extends SkillName {
  /** The owner who was served last. */
  after: string;
  count: number;
}

export interface LineFilter {
  /** Keys of tasks that count as gone. */
  claiming: string[];
  /** The rest leave out tasks that the worker cannot begin for now. */
  keys: string[];
  lines: string[];
  mostTakeovers: number;
}

export interface Front {
  /** Each owner's are in order. */
  tasks: QueuedTask[];
  /** Whether there are none only because of the filter. */
  hasOthers: boolean;
}

type FrontRow = (QueuedTask | { key: null }) & { n: number; hasOthers: boolean };

/** The durable tasks that are ready to run. Each owner has a line for each skill, which is no more than an index. */
@Injectable()
export class TaskLines {
  private readonly joins = statementBatcher((fences: unknown[][]) => this.database.query(joinLines, columnsOf(fences)));

  constructor(private readonly database: Database) {}

  async fronts(searches: LineSearch[], { claiming, keys, lines, mostTakeovers }: LineFilter): Promise<Front[]> {
    const items = columnsOf(searches.map(({ agent, skill, after, count }) => [agent, skill, after, count]));
    const rows = await this.database.query<FrontRow>(findNext, [...items, claiming, keys, lines, mostTakeovers]);
    const fronts = searches.map((): Front => ({ tasks: [], hasOthers: false }));
    for (const row of rows) {
      if (row.key === null) fronts[row.n - 1].hasOthers = row.hasOthers;
      else fronts[row.n - 1].tasks.push(row);
    }
    return fronts;
  }

  /** Puts a task that was pausing at the end of its line. */
  async join({ key, epoch }: Pick<TaskHead, 'key' | 'epoch'>): Promise<void> {
    await this.joins.add([key, epoch]);
  }

  busySkills(agentIds: string[]): Promise<SkillName[]> {
    return this.database.query(findBusySkills, [agentIds]);
  }

  async count({ agent, skill }: SkillName, olderThanMs: number): Promise<{ count: number; at: Date }> {
    const [row] = await this.database.query<{ count: number; at: Date }>(countInLine, [agent, skill, olderThanMs]);
    return row;
  }
}
