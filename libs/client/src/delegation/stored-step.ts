import type { Stored, TaskContext } from 'nest-a2a';

const SKIPPED = new Error('The step was skipped');

/** Leaves a step that `unlessSkipped` waits for. A step that throws stores nothing, and can be run later. */
export function skipStep(): never {
  throw SKIPPED;
}

export function unlessSkipped<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    if (error !== SKIPPED) throw error;
    return undefined;
  });
}

/** The result of a step, if some run has finished it. */
export function storedStep<T>(task: TaskContext, name: string): Promise<Stored<T> | undefined> {
  return unlessSkipped(task.step<T>(name, skipStep));
}
