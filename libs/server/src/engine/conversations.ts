import type { ListTasksRequest, ListTasksResponse, Task } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { ownerOf } from '../auth/caller.js';
import type { Memory } from '../concurrency/tally.js';
import { SkillError } from '../skills/skill.error.js';
import type { TaskRecord } from '../storage/tasks/task-record.js';
import { TaskLister } from '../storage/tasks/task.lister.js';
import { TaskReader } from '../storage/tasks/task.reader.js';
import { TaskViews, type ViewOptions } from '../storage/tasks/task.views.js';
import type { Call } from './call.js';
import { TaskAccess, UNGUESSABLE_LENGTH } from './task-access.js';

const PAGE_SIZE = 50;
const GUESSABLE_CONTEXT =
  "This skill reads the earlier tasks of its context, and another anonymous caller could guess this context's id. " +
  `Send a contextId of at least ${UNGUESSABLE_LENGTH} characters, such as a UUID, or leave it out and use the one in ` +
  'the reply. Short ids work if the agent authenticates its callers or sets singleUser';

/** Reads several of one caller's tasks, for the caller or for a skill that works for them. */
@Injectable()
export class Conversations {
  constructor(
    private readonly access: TaskAccess,
    private readonly lister: TaskLister,
    private readonly reader: TaskReader,
    private readonly views: TaskViews,
  ) {}

  async list({ agent, caller, memory }: Call, request: ListTasksRequest): Promise<ListTasksResponse> {
    const { contextId, status: state, pageSize = PAGE_SIZE, historyLength, includeArtifacts = false } = request;
    if (!this.access.isPrivate(caller, contextId)) return { tasks: [], nextPageToken: '', pageSize, totalSize: 0 };
    const owner = caller.kind === 'host' ? undefined : ownerOf(caller);
    const filter = { agent: agent.id, owner, contextId, state, changedSince: request.statusTimestampAfter };
    const view = { historyLength, includeArtifacts };
    const { keys, nextPageToken, totalSize } = await this.lister.countedPage(filter, pageSize, request.pageToken, view);
    const tasks = await this.tasksOf(keys, view, memory);
    // A task may have moved on between the two reads.
    const matching = tasks.filter((task) => state === undefined || task.status.state === state);
    if (includeArtifacts) for (const task of matching) task.artifacts ??= [];
    return { tasks: matching, nextPageToken, pageSize, totalSize };
  }

  /** The latest other tasks of a task's context, oldest first. */
  async before({ key, agent, owner, contextId, request }: TaskRecord, limit: number, hold: Memory): Promise<Task[]> {
    if (!this.access.isPrivate(request.caller, contextId)) throw new SkillError(GUESSABLE_CONTEXT);
    const { keys } = await this.lister.page({ agent, owner, contextId }, limit + 1, undefined, {});
    const others = keys.filter((other) => other !== key).slice(0, limit);
    return this.tasksOf(others.reverse(), {}, hold);
  }

  private async tasksOf(keys: string[], view: ViewOptions, hold: Memory): Promise<Task[]> {
    const records = await Promise.all(keys.map((key) => this.reader.record(key, hold, view)));
    return Promise.all(records.filter((record) => !!record).map((record) => this.views.current(record, hold, view)));
  }
}
