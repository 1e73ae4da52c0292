import { A2aError } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { ownerOf } from '../auth/caller.js';
import type { Caller } from '../options/caller.js';
import { derivedKey, isKey } from '../storage/keys.js';
import type { TaskHead, TaskRecord } from '../storage/tasks/task-record.js';
import { TaskReader } from '../storage/tasks/task.reader.js';
import type { Call } from './call.js';
import { EngineSettings } from './engine.settings.js';

/** That of a UUID without its dashes. */
export const UNGUESSABLE_LENGTH = 32;

type Read<T> = (key: string) => Promise<T | undefined>;

/** The rule of isolation: a task exists only for its own agent, and there only for its owner and the host. */
@Injectable()
export class TaskAccess {
  constructor(
    private readonly settings: EngineSettings,
    private readonly reader: TaskReader,
  ) {}

  head(call: Call, id: string): Promise<TaskHead> {
    return this.require(call, id, (key) => this.reader.head(key));
  }

  record(call: Call, id: string, options?: { includeArtifacts: boolean }): Promise<TaskRecord> {
    return this.require(call, id, (key) => this.reader.record(key, call.memory, options));
  }

  headIfAny(call: Call, id: string): Promise<TaskHead | undefined> {
    return this.find(call, id, (key) => this.reader.head(key));
  }

  /** Anonymous callers cannot be told apart, so for them an id that others could guess must open nothing. */
  isPrivate(caller: Caller, id: string | undefined): boolean {
    return caller.kind !== 'anonymous' || this.settings.singleUser || (id?.length ?? 0) >= UNGUESSABLE_LENGTH;
  }

  /** Two callers may choose the same id, so its key depends on the caller. */
  keyForChosenId({ agent, caller }: Call, id: string): string {
    return derivedKey('chosen', agent.id, ownerOf(caller), id);
  }

  private async require<T extends TaskHead>(call: Call, id: string, read: Read<T>): Promise<T> {
    const task = await this.find(call, id, read);
    if (!task) throw A2aError.taskNotFound(id);
    call.onFound?.(task);
    return task;
  }

  private async find<T extends TaskHead>(call: Call, id: string, read: Read<T>): Promise<T | undefined> {
    const isHost = call.caller.kind === 'host';
    const visible = (task: T | undefined): task is T =>
      task?.agent === call.agent.id && (isHost || task.owner === ownerOf(call.caller));

    const minted = isKey(id) ? await read(id) : undefined;
    if (visible(minted)) return minted;
    const key = isHost ? await this.onlyKeyChosenAs(call, id) : this.keyForChosenId(call, id);
    const chosen = key === undefined ? undefined : await read(key);
    return visible(chosen) ? chosen : undefined;
  }

  private async onlyKeyChosenAs({ agent }: Call, id: string): Promise<string | undefined> {
    const [task, another] = await this.reader.headsByChosenId(agent.id, id);
    if (another) throw A2aError.invalidField('id', 'was chosen by several callers. Act as the one that you mean');
    return task?.key;
  }
}
