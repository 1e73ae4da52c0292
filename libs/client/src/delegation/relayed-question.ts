import { Parts, type Part } from '@a2a/protocol';
import type { TaskContext, TurnEnding } from 'nest-a2a';
import { storedStep } from './stored-step.js';

/** The remote question that a turn ended with. */
export interface RelayedQuestion {
  delegation: string;
  round: number;
  parts: Part[];
  wantsAuth: boolean;
}

const stepName = (turn: number): string => `relayed-question:${turn}`;
const answered = new WeakMap<TaskContext, Promise<RelayedQuestion | undefined>>();

/** A resumed run asks the stored question, so that the answer cannot go to another agent than the one who asked. */
export async function relayQuestion(task: TaskContext, question: RelayedQuestion): Promise<TurnEnding> {
  const { parts, wantsAuth } = await task.step(stepName(task.turn), () => question);
  return wantsAuth ? task.authRequired(new Parts(parts)) : task.inputRequired(new Parts(parts));
}

/** The relayed question that this turn's message answers, if any. A run may read a step only once. */
export function answeredQuestion(task: TaskContext): Promise<RelayedQuestion | undefined> {
  if (!answered.has(task)) answered.set(task, storedStep(task, stepName(task.turn - 1)));
  return answered.get(task)!;
}
