import { A2aError, ERROR_CODES, errorDetailsOf, isJsonObject } from '@a2a/protocol';

export type JsonRpcId = string | number | null;

export interface JsonRpcRequest {
  id: JsonRpcId;
  method: string;
  params: unknown;
}

/** The id to answer under, even if the rest of the request is wrong. */
export function idOf(body: unknown): JsonRpcId {
  const id = isJsonObject(body) ? body.id : null;
  return typeof id === 'string' || typeof id === 'number' ? id : null;
}

export function requestOf(body: unknown): JsonRpcRequest {
  if (!isJsonObject(body)) throw invalid('The request must be one JSON object. Batches are not part of A2A');
  const { jsonrpc, id = null, method, params } = body;
  if (jsonrpc !== '2.0') throw invalid('jsonrpc must be "2.0"');
  if (typeof method !== 'string') throw invalid('method must be a string');
  if (id !== idOf(body)) throw invalid('id must be a string or a number');
  return { id: idOf(body), method, params };
}

export function resultReply(id: JsonRpcId, result: unknown): object {
  return { jsonrpc: '2.0', id, result };
}

export function errorReply(id: JsonRpcId, error: A2aError): object {
  const { jsonRpc: code } = ERROR_CODES[error.reason];
  return { jsonrpc: '2.0', id, error: { code, message: error.message, data: errorDetailsOf(error) } };
}

function invalid(problem: string): A2aError {
  return new A2aError('INVALID_REQUEST', `Invalid request: ${problem}`);
}
