import { A2aError, type A2aErrorReason } from '@a2a/protocol';
import { HttpException, Logger } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { detailOf } from '../skills/error-detail.js';
import { publicMessageOf } from '../skills/skill.error.js';

const logger = new Logger('A2a');

const REASONS_BY_STATUS: Record<number, A2aErrorReason | undefined> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  429: 'UNAVAILABLE',
};

/** The app's 429, which keeps its status and the Retry-After that the app has set. */
export class RateLimited extends A2aError {
  constructor(message: string) {
    super('UNAVAILABLE', message);
  }
}

export function callerReasonOf(error: unknown): A2aErrorReason {
  if (error instanceof A2aError) return error.reason;
  if (publicMessageOf(error) === undefined) return 'INTERNAL';
  return (error instanceof HttpException && REASONS_BY_STATUS[error.getStatus()]) || 'INVALID_PARAMS';
}

/** What a caller is told of an error. The app's guards, pipes and routers may refuse with Nest's 4xx exceptions. */
export function callerErrorOf(error: unknown): A2aError {
  if (error instanceof A2aError) return error;
  const message = publicMessageOf(error);
  if (message !== undefined) {
    const reason = callerReasonOf(error);
    return reason === 'UNAVAILABLE' ? new RateLimited(message) : new A2aError(reason, message);
  }
  const reference = randomUUID();
  logger.error(`A request failed (reference ${reference})`, detailOf(error));
  return new A2aError('INTERNAL', `Internal error. Reference: ${reference}`);
}
