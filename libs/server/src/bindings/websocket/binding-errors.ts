import { A2aError, type A2aErrorReason } from '@a2a/protocol';
import { errorReply, type JsonRpcId } from '../json-rpc-envelope.js';

export class TooManyRequests extends A2aError {
  constructor(limit: number) {
    super('UNAVAILABLE', `The connection has its limit of ${limit} requests in flight`);
  }
}

const BINDING_REASONS: Partial<Record<A2aErrorReason, string>> = {
  UNAUTHENTICATED: 'WS_CREDENTIALS_EXPIRED',
  PERMISSION_DENIED: 'WS_PERMISSION_DENIED',
};

/** The binding has reasons of its own, all under the code -32000, for what HTTP says by a status. */
export function socketErrorReply(id: JsonRpcId, error: A2aError): object {
  const reason = error instanceof TooManyRequests ? 'WS_TOO_MANY_IN_FLIGHT' : BINDING_REASONS[error.reason];
  if (!reason) return errorReply(id, error);
  const info = { '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason, domain: 'a2a-protocol.org' };
  return { jsonrpc: '2.0', id, error: { code: -32000, message: error.message, data: [info] } };
}
