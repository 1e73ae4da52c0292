import { isJsonObject } from '../protocol.js';

/** An answer that says no, from the agent or from whatever stands in front of it. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }

  /** Reads a JSON-RPC error, or one of Nest's. */
  static of({ status, statusText }: Response, body: unknown): Refusal {
    const error = isJsonObject(body) && isJsonObject(body.error) ? body.error : body;
    const message = isJsonObject(error) && typeof error.message === 'string' ? error.message : undefined;
    return new Refusal(message ?? `The server answered HTTP ${status} ${statusText}`, status);
  }
}

export function needsCredentials(error: unknown): boolean {
  return error instanceof Refusal && (error.status === 401 || error.status === 403);
}

/** Undefined for what is not JSON, such as a proxy's error page. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export async function getJson<T>(url: string, init: RequestInit): Promise<T> {
  const response = await fetch(url, init);
  const body = jsonIn(await response.text());
  if (!response.ok || body === undefined) throw Refusal.of(response, body);
  return body as T;
}
