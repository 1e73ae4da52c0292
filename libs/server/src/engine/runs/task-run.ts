import {
  isWaiting,
  stateName,
  TaskState,
  type ArtifactChange,
  type Message,
  type Part,
  type Task,
} from '@a2a/protocol';
import { Logger } from '@nestjs/common';
import { AsyncResource } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { Activities } from '../../concurrency/activities.js';
import type { Hold } from '../../concurrency/hold.js';
import type { Memory } from '../../concurrency/tally.js';
import { safeUnawaited } from '../../concurrency/unawaited.js';
import type { SkillRequest } from '../../skills/enhancers/skill-request.js';
import { detailOf } from '../../skills/error-detail.js';
import { publicMessageOf, TaskAborted, type AbortKind } from '../../skills/skill.error.js';
import type { Skill } from '../../skills/skill.js';
import { TurnEnding } from '../../skills/task-context.js';
import { UnsupportedValue } from '../../skills/values/encoder.js';
import type { SerializerOptions } from '../../skills/values/sent-value.js';
import { throughOutage } from '../../storage/database/outage.js';
import { costOf } from '../../storage/memory/costs.js';
import { labelOf } from '../../storage/tasks/task-label.js';
import type { TaskHead, Question, TaskRecord } from '../../storage/tasks/task-record.js';
import type { StepWrite } from '../../storage/tasks/task-write.js';
import type { StoredStep } from '../../storage/tasks/task.reader.js';
import { EngineSettings } from '../engine.settings.js';
import { statusOf } from '../status.js';
import { abortKindOf } from './abort-kind.js';
import { KeptFold } from './kept-fold.js';
import { RunContext, type ContextRun } from './run-context.js';
import { RunLog } from './run-log.js';
import { RunMemory } from './run-memory.js';
import { RunReader } from './run.reader.js';
import { RunWriter } from './run.writer.js';
import { drainResult } from './skill-result.js';
import { finalStatusOf, questionOf } from './turn-ending.js';
import { TurnOutput, type Output } from './turn-output.js';

export interface StepActivity {
  kind: 'step';
  task: TaskHead;
  name: string;
}

export interface RunOptions {
  /** With what the task's content takes, unless a request has that. The run releases it. */
  memory: Hold;
  /** The skill's input, where this process has just checked it. */
  input?: { value: unknown };
  /** What the skill's guards saw, where this process ran them. */
  request?: SkillRequest;
  /** Lends out the run's worker slot until `work` settles. */
  idle?<Result>(work: Promise<Result>): Promise<Result>;
}

const READY = Promise.resolve();
const logger = new Logger('A2aSkill');

/** One run of one turn, under one epoch. It ends once: by the skill's result, or by being stopped. */
export class TaskRun implements ContextRun {
  /** Resolves when the run has nothing more to write, which may be before a stopped skill has returned. */
  readonly done: Promise<void>;
  /** Resolves when the skill has returned. */
  returned = READY;
  hasReturned = true;
  outcome: string | undefined = undefined;
  private readonly memory: RunMemory;
  private readonly log: RunLog;
  private readonly fold: KeptFold;
  private readonly output: TurnOutput;
  private readonly context: RunContext;
  private finish!: (last: Promise<unknown>) => void;
  private timer?: NodeJS.Timeout;
  private controller?: AbortController;
  /** The skill's async context. A cancel comes from another, which the signal's listeners must not see. */
  private scope?: AsyncResource;
  /** Shared, since a skill that does not wait is given it for every chunk. */
  private pause?: Promise<void>;
  private over = false;
  private abortReason?: TaskAborted;

  constructor(
    readonly task: TaskRecord,
    private readonly skill: Skill,
    private readonly reader: RunReader,
    private readonly writer: RunWriter,
    private readonly activities: Pick<Activities<StepActivity>, 'run'>,
    private readonly limits: EngineSettings['limits'],
    private readonly options: RunOptions,
  ) {
    this.memory = new RunMemory(options.memory);
    this.log = new RunLog(task, writer, this.memory, (kind) => this.stop(kind));
    this.fold = new KeptFold(this.memory);
    this.output = new TurnOutput(task, limits.outputBytes, this.log, this.fold);
    this.context = new RunContext(task, this);
    // Whatever fails here leaves a row that this process owns without a run, which the sweep then settles.
    this.done = new Promise((resolve) => (this.finish = (last) => void last.catch(() => {}).then(() => resolve())));
  }

  /** Made on first use, since most skills never look at it. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    this.scope ??= new AsyncResource('A2aSignal');
    if (this.abortReason) this.controller.abort(this.abortReason);
    return this.controller.signal;
  }

  get serializerOptions(): SerializerOptions {
    return this.skill.serializerOptions;
  }

  start(): void {
    const { turnMs, durableTurnMs } = this.limits;
    const limitMs = this.skill.options.timeLimitMs ?? (this.task.durable ? durableTurnMs : turnMs);
    const spentMs = Math.max(0, this.task.claim?.spentMs ?? 0);
    this.timer = setTimeout(
      () => this.fail(`The task ran past its time limit of ${limitMs} ms`, 'time-limit'),
      Math.max(1, limitMs - spentMs),
    );
    this.returned = this.executeAll();
  }

  /** For a task that is no longer this run's to write to. */
  stop(kind: AbortKind): void {
    this.log.abandon();
    this.end(kind, () => READY);
    this.memory.releaseAfter(this.done.then(() => this.returned));
  }

  /** For shutdown: a durable task goes to another worker, and a plain one fails. */
  yieldTask(): void {
    this.end(this.task.durable ? 'handover' : 'failure', async () => {
      await this.log.committed();
      await this.writer.handOver(this.task);
    });
  }

  assertRunning(): void {
    if (this.over) throw this.abortReason ?? new Error('The turn has ended');
  }

  emit(output: Output): Promise<void> {
    return this.produce(() => this.output.add(output));
  }

  makeRoomFor(parts: Part[]): Promise<void> {
    // For the write and for the fold.
    return this.memory.reserve(2 * costOf(parts.reduce((sum, { text, raw }) => sum + ((text ?? raw)?.length ?? 0), 0)));
  }

  charge(json: string): void {
    this.output.charge(json);
  }

  progress(parts: Part[]): Promise<void> {
    return this.produce(() => {
      this.output.charge(parts);
      this.log.addChange({ status: statusOf(this.task, TaskState.Working, parts) });
    });
  }

  async findStep(key: string): Promise<StoredStep | undefined> {
    const { task, reader } = this;
    const stored = await this.read((memory) => reader.step(task, key, memory));
    // The fence stops only writes, and another run may have done this step while this process was frozen.
    if (!stored && reader.isInDoubt) {
      const head = await this.read(() => reader.head(task));
      if (head?.epoch !== task.epoch) this.stop(abortKindOf(head));
    }
    return stored;
  }

  runStep<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    return this.activities.run({ kind: 'step', task: this.task, name }, work);
  }

  async storeStep(step: StepWrite): Promise<void> {
    this.assertRunning();
    this.output.charge(step.outcome);
    this.log.addStep(step);
    await this.log.committed();
    this.assertRunning();
  }

  history(length?: number): Promise<Message[]> {
    return this.read((memory) => this.reader.history(this.task, length, memory));
  }

  conversation(limit: number): Promise<Task[]> {
    return this.read((memory) => this.reader.conversation(this.task, limit, memory));
  }

  idle<Result>(work: Promise<Result>): Promise<Result> {
    return this.options.idle?.(work) ?? work;
  }

  private async executeAll(): Promise<void> {
    this.hasReturned = false;
    try {
      await this.execute();
    } catch (error) {
      this.onThrow(error);
    }
    this.hasReturned = true;
  }

  private async execute(): Promise<void> {
    if (this.task.state === TaskState.Submitted) this.log.addChange({ status: statusOf(this.task, TaskState.Working) });
    this.output.withdrawEarlierRun();
    const input = this.options.input ?? (await this.read((memory) => this.reader.input(this.task, this.skill, memory)));
    this.assertRunning();
    if (!input) return this.stop('handover');
    const ending = await drainResult(this.skill.invoke(input.value, this.context, this.options.request), this.context);
    const question = isWaiting(ending.state) ? await questionOf(ending) : undefined;
    const memory = question && this.context.encodedState();
    if (this.over) return;
    this.output.charge(ending.parts ?? '');
    if (memory) this.output.assertRoomFor(Buffer.byteLength(memory));
    this.output.closeAll();
    const gaveUp = ending.state === TaskState.Failed || ending.state === TaskState.Rejected;
    this.endTurn(ending, gaveUp ? 'failure' : undefined, { question, memory });
  }

  private onThrow(error: unknown): void {
    if (this.over) return;
    const publicMessage = publicMessageOf(error);
    if (publicMessage !== undefined) return this.fail(publicMessage, 'failure');

    const { task, skill } = this;
    const reference = randomUUID();
    const detail = detailOf(error);
    logger.error(`${skill.origin} threw: ${labelOf(task)} attempt=${task.attempt} reference=${reference}`, detail);
    const { attempts = 1, backoffMs = 1000 } = skill.options;
    const isFinal = task.attempt >= attempts || error instanceof UnsupportedValue || this.context.hasLostStep;
    if (isFinal) return this.fail(`The skill failed. Reference: ${reference}`, 'failure', detail);
    this.outcome = 'retry';
    this.end('handover', async () => {
      await this.log.committed();
      await this.writer.retry(task, backoffMs, detail);
    });
  }

  private fail(message: string, kind: AbortKind, error = message): void {
    this.endTurn(new TurnEnding(TaskState.Failed, [{ text: message }]), kind, { error });
  }

  private endTurn(
    ending: TurnEnding,
    kind: AbortKind | undefined,
    extras: { question?: Question; memory?: string; error?: string },
  ): void {
    this.end(kind, async () => {
      this.outcome = stateName(ending.state);
      const artifacts = this.fold.close() ?? (await this.foldFromLog());
      if (!artifacts) return undefined;
      const outputBytes = this.output.bytes;
      const metadata = this.context.annotations;
      const status = finalStatusOf(this.task, ending, extras.question);
      this.log.endTurn(
        { status, metadata },
        { artifacts, outputBytes, metadata, deadline: ending.options.deadline, ...extras },
      );
      return this.log.committed();
    });
  }

  /** Undefined if the task has been lost, or has failed because its output cannot be read. */
  private async foldFromLog(): Promise<ArtifactChange[] | undefined> {
    try {
      if (!(await this.log.committed())) return undefined;
      const read = (memory: Memory): Promise<ArtifactChange[]> => this.reader.artifacts(this.task, memory);
      return await this.read(read, () => !this.log.isAbandoned);
    } catch (error) {
      await this.writer.settle(this.task, error);
      return undefined;
    }
  }

  private end(kind: AbortKind | undefined, lastWrite: () => Promise<unknown>): void {
    if (this.over) return;
    this.over = true;
    this.outcome ??= kind;
    clearTimeout(this.timer);
    this.finish(lastWrite());
    void this.done.then(() => this.memory.releaseAfter(this.returned));
    this.abortReason = kind && new TaskAborted(kind);
    if (this.abortReason) this.scope?.runInAsyncScope(() => this.controller?.abort(this.abortReason));
  }

  /** Output that is refused fails the run. A throw would end the process if it came inside one of the skill's callbacks. */
  private produce(add: () => void): Promise<void> {
    try {
      if (!this.over) this.memory.assertNotOverspent();
      if (!this.over) add();
    } catch (error) {
      this.onThrow(error);
    }
    return this.ready();
  }

  /** Once the run is over this rejects, so that a skill's loop ends; but harmlessly, if the skill does not await it. */
  private ready(): Promise<void> {
    if (!this.over && !this.log.isFull && !this.memory.isShort) return READY;
    return (this.pause ??= safeUnawaited(this.catchUp()));
  }

  private async catchUp(): Promise<void> {
    await (this.over ? READY : this.log.committed());
    await this.memory.covered();
    this.pause = undefined;
    this.assertRunning();
  }

  private read<T>(query: (memory: Memory) => Promise<T>, wanted = (): boolean => !this.over): Promise<T> {
    return throughOutage(() => this.memory.reading(query), wanted);
  }
}
