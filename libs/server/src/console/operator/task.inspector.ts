import { A2aError, dataOf, isActive, textOf, type Message } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import type { Hold } from '../../concurrency/hold.js';
import { decodeValue } from '../../skills/values/stored-value.js';
import { Database } from '../../storage/database/database.js';
import { isKey } from '../../storage/keys.js';
import { parsed } from '../../storage/tasks/task-record.js';
import { TaskLister, type KeyPage, type TaskFilter } from '../../storage/tasks/task.lister.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { TurnReader } from '../../storage/tasks/turn.reader.js';
import type {
  IncidentSummary,
  StepSummary,
  TaskList,
  TaskSummary,
  TaskTimeline,
  TurnContent,
} from './operator.contract.js';
import { FIND_BY_ID, READ_LATEST_INCIDENTS, READ_LATEST_STEPS, READ_SUMMARIES, READ_TASK } from './operator.sql.js';

export interface TaskSearch extends TaskFilter {
  /** The id of a task or of a context. */
  id?: string;
  pageToken?: string;
}

const PAGE_SIZE = 50;
const OPENING_LENGTH = 160;

/** Reads every caller's tasks in this process's agents, with what callers never see: steps, errors and takeovers. */
@Injectable()
export class TaskInspector {
  constructor(
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly lister: TaskLister,
    private readonly reader: TaskReader,
    private readonly turns: TurnReader,
  ) {}

  async list(search: TaskSearch): Promise<TaskList> {
    const { keys, nextPageToken } = await this.find(search);
    return { tasks: (await this.rows<TaskSummary>(READ_SUMMARIES, keys)).map(withOpening), nextPageToken };
  }

  async timeline(key: string): Promise<TaskTimeline> {
    // The task first: whatever led to the state that it shows is then among the rest.
    const [task] = await this.rows<TaskTimeline>(READ_TASK, key, this.registry.ids);
    if (!task) throw A2aError.taskNotFound(key);
    const steps = await this.rows<StepSummary & { outcome: string | null }>(READ_LATEST_STEPS, key);
    const incidents = await this.rows<IncidentSummary>(READ_LATEST_INCIDENTS, key);
    return {
      ...withOpening(task),
      steps: steps.reverse().map(({ outcome, ...step }) => ({
        ...step,
        name: parsed<string>(step.name)!,
        result: outcome === null ? undefined : JSON.stringify(decodeValue<{ result: unknown }>(outcome).result),
      })),
      incidents: incidents.reverse().map((incident) => ({ ...incident, detail: parsed(incident.detail ?? null) })),
    };
  }

  async turn(taskKey: string, turn: number, hold: Hold): Promise<TurnContent> {
    const head = await this.reader.head(taskKey);
    if (!head || !this.registry.agents.has(head.agent)) throw A2aError.taskNotFound(taskKey);
    const record = head.turn === turn ? await this.reader.record(taskKey, hold) : undefined;
    if (record?.turn === turn) {
      const { message, artifacts, reply, status, metadata } = record;
      return {
        message,
        artifacts: artifacts.map(({ artifact }) => artifact),
        replies: [reply, status.message].filter((each) => each !== undefined),
        endedAt: isActive(status.state) ? undefined : status.timestamp,
        metadata,
      };
    }
    const earlier = await this.turns.one(taskKey, turn, hold);
    if (!earlier) throw A2aError.taskNotFound(taskKey);
    return {
      message: earlier.message!,
      artifacts: earlier.artifacts.map(({ artifact }) => artifact),
      replies: earlier.reply ? [earlier.reply] : [],
      endedAt: earlier.endedAt.toISOString(),
    };
  }

  private async find({ id, pageToken, ...filter }: TaskSearch): Promise<KeyPage> {
    const agents = this.registry.ids;
    const named =
      id === undefined ? [] : await this.rows<{ key: string }>(FIND_BY_ID, isKey(id) ? id : null, id, agents);
    if (named.length > 0) return { keys: named.map(({ key }) => key), nextPageToken: '' };
    return this.lister.page({ ...filter, agents, contextId: id }, PAGE_SIZE, pageToken);
  }

  private rows<Row>(sql: string, ...values: unknown[]): Promise<Row[]> {
    return this.database.orm((manager) => manager.query<Row[]>(sql, values));
  }
}

/** The row holds the whole message in that place. */
function withOpening<Row extends TaskSummary>(row: Row): Row {
  const message = parsed<Message>(row.opening ?? null);
  const opening = message && (textOf(message) || JSON.stringify(dataOf(message)) || message.parts[0]?.filename);
  return { ...row, opening: opening?.slice(0, OPENING_LENGTH) };
}
