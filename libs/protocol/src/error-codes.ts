import type { A2aError, A2aErrorReason } from './errors.js';

export interface ErrorCodes {
  jsonRpc: number;
  http: number;
  /** The name of a google.rpc.Code. */
  status: string;
}

const codes = (jsonRpc: number, http: number, status: string): ErrorCodes => ({ jsonRpc, http, status });

/** How each binding numbers an error: section 5.4 of the specification, then the errors that it leaves to servers. */
export const ERROR_CODES: Record<A2aErrorReason, ErrorCodes> = {
  TASK_NOT_FOUND: codes(-32001, 404, 'NOT_FOUND'),
  TASK_NOT_CANCELABLE: codes(-32002, 400, 'FAILED_PRECONDITION'),
  PUSH_NOTIFICATION_NOT_SUPPORTED: codes(-32003, 400, 'FAILED_PRECONDITION'),
  UNSUPPORTED_OPERATION: codes(-32004, 400, 'FAILED_PRECONDITION'),
  CONTENT_TYPE_NOT_SUPPORTED: codes(-32005, 400, 'INVALID_ARGUMENT'),
  INVALID_AGENT_RESPONSE: codes(-32006, 500, 'INTERNAL'),
  EXTENDED_AGENT_CARD_NOT_CONFIGURED: codes(-32007, 400, 'FAILED_PRECONDITION'),
  EXTENSION_SUPPORT_REQUIRED: codes(-32008, 400, 'FAILED_PRECONDITION'),
  VERSION_NOT_SUPPORTED: codes(-32009, 400, 'FAILED_PRECONDITION'),
  INVALID_JSON: codes(-32700, 400, 'INVALID_ARGUMENT'),
  INVALID_REQUEST: codes(-32600, 400, 'INVALID_ARGUMENT'),
  METHOD_NOT_FOUND: codes(-32601, 404, 'UNIMPLEMENTED'),
  INVALID_PARAMS: codes(-32602, 400, 'INVALID_ARGUMENT'),
  INTERNAL: codes(-32603, 500, 'INTERNAL'),
  REQUEST_TOO_LARGE: codes(-32600, 413, 'RESOURCE_EXHAUSTED'),
  UNAUTHENTICATED: codes(-32000, 401, 'UNAUTHENTICATED'),
  PERMISSION_DENIED: codes(-32000, 403, 'PERMISSION_DENIED'),
  UNAVAILABLE: codes(-32603, 503, 'UNAVAILABLE'),
};

/** An error's details as google.rpc messages in their JSON form. */
export function errorDetailsOf({ reason, details }: A2aError): object[] {
  const { metadata, violations, retryAfterSeconds } = details;
  const detail = (type: string, fields: object): object => ({
    '@type': `type.googleapis.com/google.rpc.${type}`,
    ...fields,
  });
  return [
    detail('ErrorInfo', { reason, domain: 'a2a-protocol.org', metadata }),
    ...(violations ? [detail('BadRequest', { fieldViolations: violations })] : []),
    ...(retryAfterSeconds ? [detail('RetryInfo', { retryDelay: `${retryAfterSeconds}s` })] : []),
  ];
}
