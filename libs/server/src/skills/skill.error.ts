import { HttpException } from '@nestjs/common';

/** Fails the task with a message that the caller sees. What any other error says stays in the log. */
export class SkillError extends Error {
  override readonly name: string = 'SkillError';
}

/** What a thrown value may tell the caller: a SkillError's message, or that of one of Nest's 4xx exceptions. */
export function publicMessageOf(error: unknown): string | undefined {
  if (error instanceof SkillError) return error.message;
  if (!(error instanceof HttpException) || error.getStatus() < 400 || error.getStatus() >= 500) return undefined;
  const { message } = error.getResponse() as { message?: unknown };
  return Array.isArray(message) ? message.join('; ') : error.message;
}

export type AbortKind = 'cancel' | 'time-limit' | 'handover' | 'failure';

const ABORT_MESSAGES: Record<AbortKind, string> = {
  cancel: 'The task was canceled',
  'time-limit': 'The task ran past its time limit',
  handover: 'The task goes on in another run',
  failure: 'The task has failed',
};

/** The reason of `task.signal`. After a `handover` the task lives on elsewhere; after the others it is over. */
export class TaskAborted extends Error {
  // The name by which fetch, the AI SDK and others recognise an abort and do not retry it.
  override readonly name: string = 'AbortError';

  constructor(readonly kind: AbortKind) {
    super(ABORT_MESSAGES[kind]);
  }
}
