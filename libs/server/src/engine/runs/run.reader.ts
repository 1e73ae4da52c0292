import type { ArtifactChange, Message, Task } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { Memory } from '../../concurrency/tally.js';
import { Skill } from '../../skills/skill.js';
import { ProcessIdentity } from '../../storage/process-identity.js';
import type { TaskHead, TaskRecord } from '../../storage/tasks/task-record.js';
import { TaskReader, type StoredStep } from '../../storage/tasks/task.reader.js';
import { TaskViews } from '../../storage/tasks/task.views.js';
import { TurnReader } from '../../storage/tasks/turn.reader.js';
import { Conversations } from '../conversations.js';

/** The epoch at which a worker first claims a task. A later one means that there may have been another run. */
const FIRST_CLAIM = 2;

/** What a run reads from the store. */
@Injectable()
export class RunReader {
  constructor(
    private readonly reader: TaskReader,
    private readonly turns: TurnReader,
    private readonly views: TaskViews,
    private readonly conversations: Conversations,
    private readonly process: ProcessIdentity,
  ) {}

  /** Whether this process may have lost tasks without knowing yet. */
  get isInDoubt(): boolean {
    return this.process.isInDoubt;
  }

  head(task: TaskHead): Promise<TaskHead | undefined> {
    return this.reader.head(task.key);
  }

  /** The skill's first argument as it was stored, or else as the first message gives it. Undefined if the turn is gone. */
  async input(task: TaskRecord, skill: Skill, memory: Memory): Promise<{ value: unknown } | undefined> {
    const stored = skill.checksInput ? await this.reader.input(task, memory) : undefined;
    if (stored !== undefined) return { value: await skill.restoreInput(stored) };
    const first = await this.turns.first(task, memory);
    if (!first) return undefined;
    const { pipedInput } = first.request;
    return { value: await (pipedInput === undefined ? skill.valueIn(first.message) : skill.restoreInput(pipedInput)) };
  }

  async step(task: TaskRecord, key: string, memory: Memory): Promise<StoredStep | undefined> {
    const isFirstRun = task.turn === 1 && task.epoch <= FIRST_CLAIM;
    return isFirstRun ? undefined : this.reader.step(task.key, key, memory);
  }

  async history(task: TaskRecord, historyLength: number | undefined, memory: Memory): Promise<Message[]> {
    return (await this.views.current(task, memory, { historyLength, includeArtifacts: false })).history ?? [];
  }

  /** What the turn's committed events fold to. */
  async artifacts(task: TaskRecord, memory: Memory): Promise<ArtifactChange[]> {
    return (await this.reader.record(task.key, memory))?.artifacts ?? [];
  }

  conversation(task: TaskRecord, limit: number, memory: Memory): Promise<Task[]> {
    return this.conversations.before(task, limit, memory);
  }
}
