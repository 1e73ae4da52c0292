import { A2aError, isJsonObject, type JsonObject } from '@a2a/protocol';
import type { HttpExchange } from '../http/http-exchange.js';

const FLAGS = ['includeArtifacts', 'include_artifacts'];

/** A request's params: those in its path, over its body or else its query. */
export function paramsOf(exchange: HttpExchange, inPath?: JsonObject): unknown {
  const given = exchange.incoming.method === 'POST' ? bodyOf(exchange) : queryOf(exchange);
  return inPath ? Object.assign({}, given, inPath) : given;
}

function bodyOf(exchange: HttpExchange): JsonObject {
  const { json, error } = exchange.body();
  if (error && !mayGoWithoutBody(exchange, error)) throw error;
  if (json === undefined || isJsonObject(json)) return json ?? {};
  throw new A2aError('INVALID_REQUEST', 'The request body must be a JSON object');
}

/** A cancel has nothing to say. A web page must still name a JSON type, which it cannot do without asking first. */
function mayGoWithoutBody(exchange: HttpExchange, { reason }: A2aError): boolean {
  const isEmpty = !Number(exchange.header('content-length')) && !exchange.header('transfer-encoding');
  return isEmpty && (reason === 'INVALID_JSON' || !exchange.header('origin'));
}

function queryOf(exchange: HttpExchange): JsonObject {
  const entries = [...exchange.query()].filter(([, value]) => value !== '');
  return Object.fromEntries(
    entries.map(([name, value]) => [
      name,
      FLAGS.includes(name) && /^(true|false)$/i.test(value) ? /true/i.test(value) : value,
    ]),
  );
}
