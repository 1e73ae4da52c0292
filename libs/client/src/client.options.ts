import type { Metadata, Part, PushConfig } from '@a2a/protocol';

/** Gives a bearer token for each request. `refresh` is true when the agent has just refused the last one. */
export type TokenProvider = (request: { refresh: boolean }) => string | Promise<string>;

export type ClientAuth =
  | { bearer: string | TokenProvider }
  /** `header` defaults to the one that the agent's card names, and then to `X-API-Key`. */
  | { apiKey: string; header?: string };

export interface A2aClientOptions {
  /** The agent's base URL, its endpoint, or its card's own URL. */
  url: string;
  /** What errors call the agent. Defaults to the URL's host and path. */
  name?: string;
  auth?: ClientAuth;
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** Speak only this version. By default, the newest that the card offers. */
  version?: '1.0' | '0.3';
  /** Use only this binding. By default, the first that the card offers. */
  binding?: 'JSONRPC' | 'HTTP+JSON';
  /** Where requests go, for an agent whose card gives an address that cannot be reached from here. */
  endpoint?: string;
  /** A webhook that every send registers, if the agent sends notifications. */
  listener?: PushConfig;
  /** The limit for a call with its retries, and for a stream's first event. Defaults to 5 minutes. */
  timeoutMs?: number;
  /** How often a failed request is tried again, where that is safe. Defaults to 3. */
  retries?: number;
  /** The agent answers a repeated message with the first one's task, so that any send is safe to retry. */
  detectsRepeats?: boolean;
  /** A stream that is silent for this long is opened again. Defaults to 1 minute. */
  idleTimeoutMs?: number;
  /** How long a broken stream keeps trying to reach the agent. Defaults to 2 minutes. */
  reconnectForMs?: number;
  /** How long the card is kept. Defaults to 5 minutes. */
  cardTtlMs?: number;
  /** Replaces the global `fetch`, for a proxy or client certificates. */
  fetch?: typeof fetch;
}

export interface CallOptions {
  /** Stops waiting. The remote task goes on until it is canceled. */
  signal?: AbortSignal;
  /** The limit for this call. On a stream it covers the whole stream. */
  timeoutMs?: number;
  headers?: Record<string, string>;
}

/** A message's text, or its parts. */
export type MessageInput = string | Part[];

export interface SendOptions extends CallOptions {
  skillId?: string;
  /** Answers this waiting task. */
  taskId?: string;
  contextId?: string;
  /** Defaults to a random id. */
  messageId?: string;
  metadata?: Metadata;
  /** The URIs of extensions to activate. */
  extensions?: string[];
  referenceTaskIds?: string[];
  acceptedOutputModes?: string[];
  historyLength?: number;
  /** Returns the task as soon as it exists, instead of when it ends or asks. */
  returnImmediately?: boolean;
  /** A webhook for this task in place of the client's, or `false` for none. */
  listener?: PushConfig | false;
}
