import { TaskState } from '@a2a/protocol';
import { filter, firstValueFrom, fromEvent, isObservable, takeUntil, type Observable } from 'rxjs';
import { isOutput, isSequence, iteratorOf, type Sequence } from '../../skills/returned-value.js';
import { TurnEnding } from '../../skills/task-context.js';
import type { RunContext } from './run-context.js';

const COMPLETED = new TurnEnding(TaskState.Completed);

/** Emits whatever a skill returned or goes on to yield, and resolves to how the turn ends. */
export async function drainResult(returned: unknown, context: RunContext): Promise<TurnEnding> {
  let result = await returned;
  if (isObservable(result)) result = await drainObservable(result, context);
  else if (isSequence(result)) result = await drainSequence(result, context);
  if (result instanceof TurnEnding) return result;
  // The task would otherwise complete, although the skill meant to ask or to refuse.
  if (context.hasMadeEnding) {
    throw new Error('The skill did not return what task.inputRequired(), task.reject() or the like gave it');
  }
  if (result !== undefined && result !== null) await context.finishWith(result);
  return COMPLETED;
}

/** Resolves to the generator's return value, which `for await` would drop. */
async function drainSequence(sequence: Sequence, context: RunContext): Promise<unknown> {
  const iterator = iteratorOf(sequence);
  try {
    for (;;) {
      const { done, value } = await iterator.next();
      if (done || value instanceof TurnEnding) return value;
      if (isOutput(value)) await context.emit(value);
      else context.signal.throwIfAborted();
    }
  } finally {
    await iterator.return?.(undefined);
  }
}

/** An Observable cannot be made to wait, so its run fails if it gets further ahead than there is memory for. */
function drainObservable(source: Observable<unknown>, context: RunContext): Promise<unknown> {
  const { signal } = context;
  const endings = source.pipe(
    takeUntil(fromEvent(signal, 'abort')),
    filter((value) => {
      if (value instanceof TurnEnding) return true;
      signal.throwIfAborted();
      if (isOutput(value)) void context.emit(value);
      return false;
    }),
  );
  return firstValueFrom(endings, { defaultValue: undefined });
}
