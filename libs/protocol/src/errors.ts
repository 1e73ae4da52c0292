export type A2aErrorReason =
  | 'TASK_NOT_FOUND'
  | 'TASK_NOT_CANCELABLE'
  | 'PUSH_NOTIFICATION_NOT_SUPPORTED'
  | 'UNSUPPORTED_OPERATION'
  | 'CONTENT_TYPE_NOT_SUPPORTED'
  | 'INVALID_AGENT_RESPONSE'
  | 'EXTENDED_AGENT_CARD_NOT_CONFIGURED'
  | 'EXTENSION_SUPPORT_REQUIRED'
  | 'VERSION_NOT_SUPPORTED'
  | 'INVALID_JSON'
  | 'INVALID_REQUEST'
  | 'METHOD_NOT_FOUND'
  | 'INVALID_PARAMS'
  | 'REQUEST_TOO_LARGE'
  | 'UNAUTHENTICATED'
  | 'PERMISSION_DENIED'
  | 'UNAVAILABLE'
  | 'INTERNAL';

export interface FieldViolation {
  field: string;
  description: string;
}

export interface A2aErrorDetails extends ErrorOptions {
  violations?: FieldViolation[];
  metadata?: Record<string, string>;
  retryAfterSeconds?: number;
}

/** A request that the protocol refuses. Its message and details are written for the caller. */
export class A2aError extends Error {
  override readonly name: string = 'A2aError';

  constructor(
    readonly reason: A2aErrorReason,
    message: string,
    readonly details: A2aErrorDetails = {},
  ) {
    super(message, details);
  }

  static invalidParams(...violations: FieldViolation[]): A2aError {
    const summary = violations.map(({ field, description }) => `${field}: ${description}`).join('; ');
    return new A2aError('INVALID_PARAMS', `Invalid parameters. ${summary}`, { violations });
  }

  static invalidField(field: string, description: string): A2aError {
    return A2aError.invalidParams({ field, description });
  }

  static taskNotFound(taskId: string): A2aError {
    return new A2aError('TASK_NOT_FOUND', 'Task not found', { metadata: { taskId } });
  }

  /** The same request may succeed later. */
  static unavailable(message: string, cause?: unknown): A2aError {
    return new A2aError('UNAVAILABLE', message, { cause, retryAfterSeconds: 1 });
  }
}
