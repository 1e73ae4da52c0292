import { TaskState } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import {
  context,
  isSpanContextValid,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Context,
  type Span,
  type Tracer,
} from '@opentelemetry/api';
import { callerReasonOf } from '../bindings/caller-error.js';
import type { RequestActivity } from '../bindings/dispatcher.js';
import { Activities } from '../concurrency/activities.js';
import type { TurnActivity } from '../engine/runs/task.runner.js';
import { idOf, type TaskHead } from '../storage/tasks/task-record.js';
import { TaskReader } from '../storage/tasks/task.reader.js';
import { DeliveryFailure } from '../webhooks/delivery/delivery-failure.js';
import type { NotificationActivity } from '../webhooks/delivery/notification.sender.js';
import type { Activity } from './activity.js';

const FAILURES = new Set(['failed', 'failure', 'retry']);

type Work<T> = () => Promise<T>;

/** Puts a task's work into the trace of the message that began its turn. Spans hold no contents and no error messages. */
@Injectable()
export class Tracing {
  private readonly tracer: Tracer = trace.getTracer('nest-a2a');

  constructor(
    private readonly reader: TaskReader,
    private readonly activities: Activities<Activity>,
  ) {}

  /** Does nothing unless the app has registered a tracer provider, whose spans have real ids. */
  attach(): void {
    // It is never ended, and so never exported.
    const probe = this.tracer.startSpan('a2a probe', { root: true });
    if (isSpanContextValid(probe.spanContext()))
      this.activities.observe((activity, work) => this.trace(activity, work));
  }

  private trace<T>(activity: Activity, work: Work<T>): Promise<T> {
    switch (activity.kind) {
      case 'request':
        return this.request(activity, work);
      case 'turn':
        return this.turn(activity, work);
      case 'step': {
        const attributes = { ...attributesOf(activity.task), 'a2a.step': activity.name };
        return within(this.tracer.startSpan('a2a step', { attributes }), context.active(), work, nameOf);
      }
      case 'notification':
        return this.notification(activity, work);
      case 'commit':
        // It serves many traces, so the app's own spans for it belong in none of them.
        return context.with(ROOT_CONTEXT, work);
    }
  }

  private request<T>(activity: RequestActivity, work: Work<T>): Promise<T> {
    const { operation, version, native } = activity;
    const active = context.active();
    // The app's HTTP instrumentation, where it has one, has read the headers already.
    const parent = trace.getSpan(active) ? active : propagation.extract(active, native?.request.headers ?? {});
    const options = { kind: SpanKind.SERVER, attributes: { 'a2a.operation': operation, 'a2a.version': version } };
    const span = this.tracer.startSpan(`a2a ${operation}`, options, parent);
    const named = (): Promise<T> => work().finally(() => span.setAttribute('a2a.agent', activity.agent));
    return within(span, parent, named, callerReasonOf);
  }

  private turn<T>({ run }: TurnActivity, work: Work<T>): Promise<T> {
    const { task } = run;
    const parent = propagation.extract(ROOT_CONTEXT, task.request.trace ?? {});
    const attributes = { ...attributesOf(task), 'a2a.attempt': task.attempt, 'a2a.takeovers': task.takeovers };
    if (task.state === TaskState.Submitted) {
      const startTime = new Date(Date.now() - (task.claim?.waitedMs ?? 0));
      this.tracer
        .startSpan(`a2a queue ${task.skill}`, { kind: SpanKind.PRODUCER, attributes, startTime }, parent)
        .end();
    }
    const kind = task.durable ? SpanKind.CONSUMER : SpanKind.INTERNAL;
    const span = this.tracer.startSpan(`a2a turn ${task.skill}`, { kind, attributes }, parent);
    const noteOutcome = (): void => {
      span.setAttribute('a2a.outcome', run.outcome!);
      if (FAILURES.has(run.outcome!)) span.setStatus({ code: SpanStatusCode.ERROR });
    };
    return within(span, parent, () => work().finally(noteOutcome), nameOf);
  }

  private async notification<T>({ taskKey, url }: NotificationActivity, work: Work<T>): Promise<T> {
    const task = await this.reader.traced(taskKey);
    if (!task) return work();
    const parent = propagation.extract(ROOT_CONTEXT, task.trace ?? {});
    const attributes = { ...attributesOf(task), 'server.address': url.hostname };
    const span = this.tracer.startSpan('a2a webhook', { kind: SpanKind.CLIENT, attributes }, parent);
    return within(
      span,
      parent,
      work,
      (error) => `${(error instanceof DeliveryFailure && error.status) || 'unreachable'}`,
    );
  }
}

function attributesOf(task: TaskHead): Attributes {
  return { 'a2a.task.id': idOf(task), 'a2a.agent': task.agent, 'a2a.skill': task.skill, 'a2a.turn': task.turn };
}

function nameOf(error: unknown): string {
  return error instanceof Error ? error.name : 'Error';
}

async function within<T>(span: Span, parent: Context, work: Work<T>, typeOf: (error: unknown) => string): Promise<T> {
  try {
    return await context.with(trace.setSpan(parent, span), work);
  } catch (error) {
    span.setAttribute('error.type', typeOf(error)).setStatus({ code: SpanStatusCode.ERROR });
    throw error;
  } finally {
    span.end();
  }
}
