import { stateName, TaskState, type TaskChange } from '@a2a/protocol';
import { callerReasonOf } from '../../bindings/caller-error.js';
import type { Observer } from '../../concurrency/activities.js';
import type { Admission } from '../../engine/intake/admission.js';
import type { TurnActivity } from '../../engine/runs/task.runner.js';
import { endOfTurnIn, type Commits } from '../../storage/tasks/commits.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { DeliveryFailure } from '../../webhooks/delivery/delivery-failure.js';
import type { Activity } from '../activity.js';
import type { Instruments, Labels } from './instruments.js';

const SHORT = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
const LONG = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600, 3600, 86_400];
const SIZES = [1, 2, 4, 8, 16, 32, 64, 128, 256];
const SKILL = ['agent', 'skill'];

type Failed = { error: unknown } | undefined;

const skillOf = ({ agent, skill }: TaskHead): Labels => ({ agent, skill });
const secondsSince = (epochMs: number): number => Math.max(0, Date.now() - epochMs) / 1000;

/** Counts and times what this process does. Every label's value is from the options or from a fixed list. */
export class WorkMetrics {
  private readonly count;
  private readonly record;
  /** When the message was accepted, for each run that has yet to commit an event of its skill's. */
  private readonly silent = new Map<TaskHead, number>();

  constructor(instruments: Instruments, commits: Commits, admission: Admission) {
    const counter = (name: string, help: string, labels: string[]): ReturnType<Instruments['counter']> =>
      instruments.counter({ name, help, labels });
    const histogram = (
      name: string,
      help: string,
      labels: string[],
      buckets = LONG,
    ): ReturnType<Instruments['histogram']> => instruments.histogram({ name, help, labels }, buckets);
    this.count = {
      request: counter('a2a_requests_total', 'Requests by their outcome', ['agent', 'operation', 'version', 'outcome']),
      shed: counter('a2a_shed_total', 'New tasks refused because this process was overloaded', []),
      task: counter('a2a_tasks_total', 'Tasks that ended or asked', [...SKILL, 'outcome']),
      takeover: counter('a2a_takeovers_total', 'Durable tasks taken from a process that died', SKILL),
      retry: counter('a2a_retries_total', 'Durable turns queued again after their skill threw', SKILL),
      attempt: counter('a2a_webhook_attempts_total', 'Attempts at notifications', ['result']),
    };
    this.record = {
      request: histogram('a2a_request_duration_seconds', 'Time to a reply, or an open stream', ['agent', 'operation']),
      turn: histogram('a2a_turn_duration_seconds', 'Running time of turns', SKILL),
      firstEvent: histogram('a2a_first_event_seconds', "From a message to its skill's first committed event", SKILL),
      queueWait: histogram('a2a_queue_wait_seconds', 'From a message to a worker taking it', SKILL),
      batch: histogram('a2a_commit_batch_size', 'Tasks that shared a commit', ['statement'], SIZES),
      commit: histogram('a2a_commit_duration_seconds', 'Time that a commit took', ['statement'], SHORT),
      lag: histogram('a2a_webhook_lag_seconds', "From a task's status to a receiver's taking it", []),
    };
    admission.shed.subscribe(() => this.count.shed({}));
    commits.released.subscribe(({ task, incident }) => incident !== 'handover' && this.count[incident](skillOf(task)));
    commits.local.subscribe((commit) => {
      const { task, changes } = commit;
      const acceptedAt = this.silent.get(task);
      if (acceptedAt !== undefined && changes.some(isFromSkill)) {
        this.silent.delete(task);
        this.record.firstEvent(skillOf(task), secondsSince(acceptedAt));
      }
      const state = endOfTurnIn(commit);
      if (state) this.count.task({ agent: task.agent, skill: task.skill, outcome: stateName(state) });
    });
  }

  readonly observer: Observer<Activity> = (activity, work) => {
    if (activity.kind === 'step') return work();
    if (activity.kind === 'turn') this.onTurn(activity);
    const began = performance.now();
    const working = work();
    working.then(
      () => this.onEnd(activity, (performance.now() - began) / 1000, undefined),
      (error: unknown) => this.onEnd(activity, (performance.now() - began) / 1000, { error }),
    );
    return working;
  };

  private onTurn({ run: { task } }: TurnActivity): void {
    const isQueued = task.state === TaskState.Submitted;
    if (task.durable && !isQueued) return;
    const acceptedAt = task.claim ? Date.now() - task.claim.waitedMs : Date.parse(task.status.timestamp!);
    this.silent.set(task, acceptedAt);
    if (isQueued) this.record.queueWait(skillOf(task), secondsSince(acceptedAt));
  }

  private onEnd(activity: Activity, seconds: number, failed: Failed): void {
    switch (activity.kind) {
      case 'request': {
        const { agent, operation, version } = activity;
        const outcome = failed ? callerReasonOf(failed.error).toLowerCase() : 'ok';
        this.count.request({ agent, operation, version, outcome });
        return this.record.request({ agent, operation }, seconds);
      }
      case 'turn':
        this.silent.delete(activity.run.task);
        return this.record.turn(skillOf(activity.run.task), seconds);
      case 'commit':
        this.record.batch({ statement: activity.statement }, activity.size);
        return this.record.commit({ statement: activity.statement }, seconds);
      case 'notification':
        if (!failed && activity.owedSince) this.record.lag({}, secondsSince(activity.owedSince));
        return this.count.attempt({ result: resultOf(failed) });
    }
  }
}

/** All but the bare `working` with which a worker begins. */
function isFromSkill(change: TaskChange): boolean {
  return 'artifact' in change || change.status.state !== TaskState.Working || change.status.message !== undefined;
}

function resultOf(failed: Failed): string {
  if (!failed) return 'delivered';
  const status = failed.error instanceof DeliveryFailure ? failed.error.status : undefined;
  return status === undefined ? 'unreachable' : status === 410 ? 'gone' : 'refused';
}
