import type { CallHandler, ExecutionContext, NestInterceptor } from '@nestjs/common';
import { AsyncResource } from 'node:async_hooks';
import {
  defer,
  filter,
  fromEvent,
  isObservable,
  lastValueFrom,
  mergeAll,
  Observable,
  takeUntil,
  takeWhile,
  type Subscriber,
} from 'rxjs';
import { isOutput, isSequence, iteratorOf, type Sequence } from '../returned-value.js';
import { TurnEnding, type TaskContext } from '../task-context.js';

/**
 * One run of a skill through its interceptors, which see what it returns or each thing that it yields. A TurnEnding
 * goes around them, or one that wraps results would turn a question into data.
 */
export class Interception {
  private streams = false;
  private ending?: TurnEnding;
  /** Resolves when the task can take more, so that a generator keeps to the database's pace. */
  private room?: Promise<void>;

  constructor(
    private readonly call: () => unknown,
    private readonly task: TaskContext,
  ) {}

  /** Emits what the skill streams, and resolves to what is left for it to return. */
  async through(interceptors: NestInterceptor[], context: ExecutionContext): Promise<unknown> {
    const outermost = interceptors.reduceRight<() => Observable<unknown>>(
      (inner, interceptor) => {
        // An interceptor may call `handle` inside an AsyncLocalStorage, and leave it before anyone subscribes.
        const next: CallHandler = { handle: () => inThisAsyncContext(inner) };
        return () => defer(async () => interceptor.intercept(context, next)).pipe(mergeAll());
      },
      () => this.values(),
    );
    const results = outermost().pipe(
      takeUntil(fromEvent(this.task.signal, 'abort')),
      takeWhile((value) => !(value instanceof TurnEnding), true),
      filter((value) => !this.isEmitted(value)),
    );
    const result = await lastValueFrom(results, { defaultValue: undefined });
    return this.ending ?? result;
  }

  private isEmitted(value: unknown): boolean {
    if (!this.streams || value instanceof TurnEnding) return false;
    if (isOutput(value)) this.room = this.task.emit(value);
    return true;
  }

  private values(): Observable<unknown> {
    return new Observable((subscriber) => {
      this.feed(subscriber).catch((error: unknown) => subscriber.error(error));
    });
  }

  private async feed(subscriber: Subscriber<unknown>): Promise<void> {
    this.task.signal.throwIfAborted();
    const result = await this.call();
    this.streams = isObservable(result) || isSequence(result);
    if (isObservable(result)) return void result.pipe(takeWhile((value) => !this.ends(value))).subscribe(subscriber);
    if (isSequence(result)) await this.feedFrom(result, subscriber);
    else subscriber.next(this.ends(result) ? undefined : result);
    subscriber.complete();
  }

  private async feedFrom(sequence: Sequence, subscriber: Subscriber<unknown>): Promise<void> {
    const iterator = iteratorOf(sequence);
    try {
      while (!subscriber.closed) {
        const { done, value } = await iterator.next();
        if (this.ends(value)) return;
        if (isOutput(value)) subscriber.next(value);
        if (done) return;
        await this.room;
      }
    } finally {
      await iterator.return?.(undefined);
    }
  }

  private ends(value: unknown): boolean {
    if (value instanceof TurnEnding) this.ending = value;
    return value instanceof TurnEnding;
  }
}

function inThisAsyncContext<T>(source: () => Observable<T>): Observable<T> {
  const resource = new AsyncResource('A2aInterceptor');
  return new Observable((subscriber) => resource.runInAsyncScope(() => source().subscribe(subscriber)));
}
