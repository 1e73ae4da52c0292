import { A2aError, isActive } from '@a2a/protocol';
import { Injectable, Logger } from '@nestjs/common';
import { Activities } from '../../concurrency/activities.js';
import { Pending } from '../../concurrency/pending.js';
import { Shares } from '../../concurrency/shares.js';
import { succeedsWithin } from '../../concurrency/within.js';
import type { Skill } from '../../skills/skill.js';
import { throughOutage } from '../../storage/database/outage.js';
import { Commits } from '../../storage/tasks/commits.js';
import { labelOf } from '../../storage/tasks/task-label.js';
import type { TaskRecord } from '../../storage/tasks/task-record.js';
import { EngineSettings } from '../engine.settings.js';
import { abortKindOf } from './abort-kind.js';
import { RunReader } from './run.reader.js';
import { RunWriter } from './run.writer.js';
import { TaskRun, type RunOptions, type StepActivity } from './task-run.js';

/** How long shutdown waits for the database to take the last writes of the runs that it stopped. */
const LAST_WRITES_MS = 1000;
/** How long a skill may take to heed its signal before that is logged. */
const HEEDING_MS = 5000;
/** One caller may run this many times the tasks that it leaves room for. */
export const SHARE_OF_BEGUN_WORK = 99;

/** One run of one turn. An observer must start it before it awaits anything. */
export interface TurnActivity {
  kind: 'turn';
  /** Its outcome is the state that it ended the turn in, `retry`, or the reason why it was stopped. */
  run: { task: TaskRecord; outcome?: string };
}

/** The runs of this process, plain and durable alike. */
@Injectable()
export class TaskRunner {
  /** Held by runs, until their skills have returned, and by requests that are about to start one. */
  readonly places: Shares;
  private readonly logger = new Logger('A2aSkill');
  private readonly runs = new Map<string, TaskRun>();
  /** What shutdown waits for. */
  private readonly unfinished = new Pending();
  private phase: 'open' | 'draining' | 'closed' = 'open';

  constructor(
    private readonly settings: EngineSettings,
    private readonly reader: RunReader,
    private readonly writer: RunWriter,
    private readonly activities: Activities<TurnActivity | StepActivity>,
    commits: Commits,
  ) {
    this.places = new Shares(settings.limits.runningTasks);
    commits.local.subscribe(({ task, changes: [change] }) => {
      const run = this.runs.get(task.key);
      // A run's own commits carry its own record.
      if (run && run.task !== task && 'status' in change && !isActive(change.status.state)) {
        run.stop(abortKindOf(change.status));
      }
    });
    commits.elsewhere.subscribe((key) => void this.verify(key));
    commits.missed.subscribe(() => this.runs.forEach((_run, key) => void this.verify(key)));
  }

  get size(): number {
    return this.runs.size;
  }

  get isOpen(): boolean {
    return this.phase === 'open';
  }

  epochOf(key: string): number | undefined {
    return this.runs.get(key)?.task.epoch;
  }

  epochs(): Map<string, number> {
    return new Map([...this.runs].map(([key, run]) => [key, run.task.epoch]));
  }

  /** Runs `admit`, which may start a run, unless the owner has its share of this process or that is shutting down. */
  async admitting<T>(owner: string, admit: () => Promise<T>): Promise<T> {
    if (!this.isOpen) throw A2aError.unavailable('The agent is shutting down');
    if (!this.places.hasRoomFor(owner, SHARE_OF_BEGUN_WORK)) throw noPlace(this.places);
    return this.places.track(owner, this.unfinished.track(admit()));
  }

  /** Resolves when the run has nothing more to write, and its skill has returned. */
  run(task: TaskRecord, skill: Skill, options: RunOptions): Promise<void> {
    const run = new TaskRun(task, skill, this.reader, this.writer, this.activities, this.settings.limits, options);
    this.runs.get(task.key)?.stop('handover');
    this.runs.set(task.key, run);
    const done = this.activities.run({ kind: 'turn', run }, () => {
      if (this.phase === 'closed') run.yieldTask();
      else run.start();
      return run.done;
    });
    return this.places.track(task.owner, this.outlast(run, skill, done));
  }

  /** Stops the run of a task whose epoch has moved on. */
  async verify(key: string): Promise<void> {
    const run = this.runs.get(key);
    if (!run) return;
    try {
      const stored = await throughOutage(
        () => this.reader.head(run.task),
        () => this.runs.get(key) === run,
      );
      if (stored?.epoch !== run.task.epoch) run.stop(abortKindOf(stored));
    } catch {
      // The run ended first, or else the fence will stop it at its next write.
    }
  }

  /** Takes no more work, lets runs finish within the grace period, and then gives up the tasks of the rest. */
  async drain(): Promise<void> {
    this.phase = 'draining';
    await succeedsWithin(this.settings.shutdownGraceMs, this.unfinished.settled());
    this.phase = 'closed';
    for (const run of this.runs.values()) run.yieldTask();
    await succeedsWithin(LAST_WRITES_MS, this.unfinished.settled());
    for (const run of this.runs.values()) run.stop('handover');
  }

  private async outlast(run: TaskRun, skill: Skill, done: Promise<void>): Promise<void> {
    const { task } = run;
    await this.unfinished.track(done);
    if (this.runs.get(task.key) === run) this.runs.delete(task.key);
    if (run.hasReturned) return;
    const warning = `${skill.origin} goes on although its signal was aborted, and keeps its slot until it returns`;
    const timer = setTimeout(() => this.logger.warn(`${warning}: ${labelOf(task)}`), HEEDING_MS).unref();
    await run.returned;
    clearTimeout(timer);
  }
}

export function noPlace({ limit }: Shares): A2aError {
  return A2aError.unavailable(
    `The agent is running this caller's share of its limit of ${limit} tasks. Try again shortly`,
  );
}
