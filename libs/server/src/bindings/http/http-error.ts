import { A2aError, ERROR_CODES, errorDetailsOf } from '@a2a/protocol';
import { httpStatusOf } from './request-body.js';

/** A google.rpc.Status, as section 11.6 of the specification has it. */
export function restErrorOf(error: A2aError): object {
  const { status } = ERROR_CODES[error.reason];
  return { error: { code: httpStatusOf(error), status, message: error.message, details: errorDetailsOf(error) } };
}
